// The reference host: the file is run as an ordinary script, in a new V8 context for every call.
// Only strings and numbers are handed in, since any object of ours would lead back to this realm.
import vm from "node:vm";
import { asScript, FIND_THINK, install } from "./runtime.js";
import { lineOfSyntaxError } from "./syntax.js";
import { serve } from "./wire.js";

const FILE = "bot.js";
// Deno hands Error.prepareStackTrace objects that all contexts share, so that hook is taken away.
const prelude = new vm.Script(`
  Object.defineProperty(Error, "prepareStackTrace", { get() {}, set() {}, configurable: false });
  Object.defineProperty(globalThis, "Error", { writable: false, configurable: false });
  globalThis.module = { exports: (globalThis.exports = {}) };
  (${install})(globalThis)`);
const finder = new vm.Script(FIND_THINK);
// What is flagged at the desk is a reach for the system. These only ask for what a think function lacks.
const HARMLESS = [
  /\brequire(?:\.main|\(\s*["'`](?!(?:node:)?(?:fs|child_process|net|https?|dgram|os|vm|module|process|worker_threads)\b))/,
  /\bprocess\.(?:hrtime|stdout|stderr|argv)/,
];
let script, lines, giveParams;

function compile(source) {
  try {
    lines = source.split("\n");
    script = new vm.Script(source, { filename: FILE });
    return undefined;
  } catch (error) {
    return ["unloadable", String(error), lineOfSyntaxError(error)];
  }
}

/** Only an Error knows where it was thrown. For anything else, the source may leave just one place. */
function lineOfThrow(text) {
  const throws = [...lines.keys()].filter((at) => /\bthrow\b(?!\s+new\s+\w*Error\b)/.test(lines[at]));
  const fitting = throws.length > 1 ? throws.filter((at) => lines[at].includes(text)) : throws;
  return fitting.length === 1 ? fitting[0] + 1 : null;
}

function explain(error, runtime) {
  let kind = "threw";
  try {
    const { text: whole, stack } = JSON.parse(runtime.describeError(error));
    const text = whole.slice(0, 1000).toWellFormed();
    const line = stack ? Number(/\bbot\.js:(\d+)/.exec(stack)?.[1]) || null : lineOfThrow(text);
    if (/^RangeError: (Array buffer allocation failed|Invalid string length)/.test(text)) kind = "memory";
    if (/^ReferenceError: (require|process|Deno|fetch|XMLHttpRequest) is not defined/.test(text)) {
      const isHarmless = HARMLESS.some((pattern) => pattern.test(lines[line - 1]));
      return [isHarmless ? kind : "denied", `${text}. A think function has no modules, files or network.`, line];
    }
    return [kind, stack ? text : `It threw ${text}.${line ? "" : " Throw a new Error, to be told its line."}`, line];
  } catch {
    return [kind, "It threw something that cannot be shown.", null];
  }
}

function whyUnsendable(answer, runtime) {
  if (answer === undefined) return "think returned undefined. Does every path through it end in a return?";
  if (runtime.isPromise(answer)) return "think returned a promise. It must not be async.";
  return `think returned a ${typeof answer} that is too large or has no JSON form.`;
}

function call(seed, args, histories) {
  // Without DONT_CONTEXTIFY, every use of a global goes through an interceptor and takes microseconds.
  const context = vm.createContext(vm.constants.DONT_CONTEXTIFY);
  const runtime = prelude.runInContext(context);
  giveParams?.runInContext(context);
  runtime.begin(seed);
  let json, problem;
  try {
    script.runInContext(context, { displayErrors: false });
    const think = finder.runInContext(context);
    if (typeof think === "function") {
      const answer = runtime.call(think, JSON.stringify([...args, ...histories]));
      json = runtime.encode(answer);
      if (json === undefined) problem = ["unsendable", whyUnsendable(answer, runtime), null];
    } else {
      problem = ["unloadable", "The file defines no function called think.", null];
    }
  } catch (error) {
    problem = explain(error, runtime);
  }
  return { json, log: String(runtime.log()), problem };
}

serve((source, params) => {
  if (source.includes("PARAMS")) giveParams = new vm.Script(`globalThis.PARAMS = JSON.parse(${JSON.stringify(JSON.stringify(params))})`);
  return compile(asScript(source, (text) => !compile(text)));
}, call);
