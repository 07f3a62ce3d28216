// The fast host: one frozen realm, in which the file is run again for each call as a function body.
// It either gives the answer that a new context would, or passes the call on to the reference host.
import { assignedNames, compiles, DOUBT, fastBody } from "./analysis.js";
import { seal, STANDARD_NAMES } from "./realm.js";
import { asScript, FIND_THINK, install } from "./runtime.js";
import { serve } from "./wire.js";

const PASS = ["pass", "", null];
const { isArray } = Array, { keys } = Object;
const runtime = install(globalThis);
let runFile, forgetGlobals, doubted;

function doubt() {
  doubted = true;
  throw PASS[0];
}

function load(source) {
  const body = fastBody(asScript(source, compiles), STANDARD_NAMES);
  if (body === undefined) return PASS;
  runFile = new Function("module", "exports", DOUBT, `"use strict";${body}\n;return ${FIND_THINK}`);
  forgetGlobals = seal(assignedNames(body), doubt);
  return undefined;
}

function copy(value) {
  if (typeof value !== "object" || value === null) return value;
  if (!isArray(value)) {
    const object = { ...value };
    for (const key of keys(object)) object[key] = copy(object[key]);
    return object;
  }
  const array = value.slice();
  for (let index = 0; index < array.length; index++) {
    const item = array[index];
    if (typeof item !== "object" || item === null) continue;
    // Histories are mostly pairs, which V8 allocates much faster from a literal.
    const isPair = isArray(item) && item.length === 2 && typeof item[0] !== "object" && typeof item[1] !== "object";
    array[index] = isPair ? [item[0], item[1]] : copy(item);
  }
  return array;
}

function call(seed, args, histories) {
  for (const history of histories) args.push(copy(history));
  doubted = false;
  forgetGlobals();
  runtime.begin(seed);
  try {
    const module = { exports: {} };
    const think = runFile(module, module.exports, doubt);
    const json = runtime.encode(think(...args));
    if (!doubted && json !== undefined) return { json, log: runtime.log(), problem: undefined };
  } catch {
    // The reference host will say what went wrong, if anything does there.
  }
  return { json: undefined, log: "", problem: PASS };
}

serve(load, call);
