// The fast host: one frozen realm, in which the file is run again for each call as a function body.
// It either gives the answer that a new context would, or passes the call on to the reference host.
import { assignedNames, compiles, DOUBT, fastBody, mayRead } from "./analysis.js";
import { isIntact, seal, STANDARD_NAMES } from "./realm.js";
import { asScript, FIND_THINK, install } from "./runtime.js";
import { serve } from "./wire.js";

const PASS = ["pass", "", null];
const { isArray } = Array, { keys } = Object;
const textOf = Function.prototype.call.bind(Function.prototype.toString);
const runtime = install(globalThis);
let runFile, forgetGlobals, doubted, params, thinkText, reads;

function doubt() {
  doubted = true;
  throw PASS[0];
}

function load(source, given) {
  const body = fastBody(asScript(source, compiles), STANDARD_NAMES);
  if (body === undefined) return PASS;
  // Like a global, a parameter keeps its value through a `var` of its name. A file may also have a `const` of its own.
  params = body.includes("PARAMS") && compiles(`var PARAMS;\n${body}`) ? given : undefined;
  runFile = new Function("module", "exports", DOUBT, ...(params ? ["PARAMS"] : []), `"use strict";${body}\n;return ${FIND_THINK}`);
  forgetGlobals = seal(assignedNames(body), doubt);
  return undefined;
}

function copy(value) {
  if (typeof value !== "object" || value === null) return value;
  if (isArray(value)) return copyArray(value);
  const object = { ...value };
  for (const key of keys(object)) object[key] = copy(object[key]);
  return object;
}

function copyArray(original) {
  const array = original.slice();
  for (let index = 0; index < array.length; index++) {
    const item = array[index];
    if (item instanceof Pair) array[index] = [item.first, item.second];
    else if (typeof item === "object") array[index] = copy(item);
  }
  return array;
}

// Histories are mostly pairs of a few strings. Kept once each, they stay in the processor's cache, and V8
// makes their copies from a literal, which is the cheapest way it has.
class Pair {
  constructor(first, second) {
    this.first = first;
    this.second = second;
  }
}
const pairs = [];
const MAX_PAIRS = 32;

function compact(item) {
  if (!isArray(item)) return item;
  const first = item[0], second = item[1];
  if (item.length !== 2 || typeof first !== "string" || typeof second !== "string") {
    // In place: V8 takes the result of `map` to have holes, which slows every copy and every reader.
    for (let index = 0; index < item.length; index++) item[index] = compact(item[index]);
    return item;
  }
  for (const pair of pairs) if (pair.first === first && pair.second === second) return pair;
  return pairs.length < MAX_PAIRS ? pairs[pairs.push(new Pair(first, second)) - 1] : item;
}

function call(seed, args, histories) {
  doubted = false;
  forgetGlobals();
  runtime.begin(seed);
  let json;
  try {
    const module = { exports: {} };
    const think = runFile(module, module.exports, doubt, params && { ...params });
    if (textOf(think) !== thinkText) reads = mayRead((thinkText = textOf(think)));
    for (const history of histories) args.push(reads(args.length) ? copyArray(history) : []);
    json = runtime.encode(think(...args));
  } catch {
    // The reference host will say what went wrong, if anything does there.
  }
  if (!isIntact()) return undefined;
  if (doubted || json === undefined) return { json: undefined, log: "", problem: PASS };
  return { json, log: runtime.log(), problem: undefined };
}

serve(load, call, compact);
