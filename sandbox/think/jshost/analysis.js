// Decides whether a file may run in the frozen realm, as the body of a strict function.
//
// In strict code, a write to anything frozen throws, and any exception sends the call to the reference
// host. What is left to rule out is code that could swallow such an exception, or that means something
// else when it is strict or inside a function. V8 is the only parser: to learn whether some text is code,
// rather than part of a comment or a string, we put an "@" in its place and see if the file still compiles.

const evaluate = eval;
const MAX_SOURCE = 1 << 20;
const MAX_CATCHES = 40;
export const DOUBT = "doubt$fast$host";

const SWALLOWS_OR_DIFFERS = /(?<![\w$])(?:async|finally|import|arguments|eval)(?![\w$])|\.stack\b|\\u/g;
// In sloppy code `this` can be the global object. A member access on it throws in strict code; this does not.
const BARE_THIS = /(?<![\w$])this(?![\w$]|\s*[.[])/g;
const CATCH = /(?<![\w$])catch(?:\s*\(\s*[\w$]+\s*\))?\s*\{/g;
const FUNCTION_DECLARATION = /(?<![\w$]|(?:[=(,?]|\breturn)[ \t]*)function(?![\w$]|\s*[(*])(?:\s+([\w$]+)(?=\s*\())?/g;

/** Compiles `source` as a strict script. None of it runs. */
export function compiles(source) {
  try {
    evaluate(`"use strict"; throw 0;\n${source}`);
  } catch (error) {
    return error === 0;
  }
}

function occursInCode(source, pattern) {
  const marked = source.replace(pattern, "@");
  return marked !== source && !compiles(marked);
}

// Sloppy code hoists a function out of its block. Only in a block does `var f` clash with `function f`.
function hasFunctionInBlock(source) {
  const marked = source.replace(FUNCTION_DECLARATION, (text, name) => (name ? `var ${name}; ${text}` : "@"));
  return !compiles(marked);
}

// At the top of a script, `var Map` keeps the global's value. In a function it would hide it.
function redeclares(source, names) {
  return !compiles(`let ${names.join(", ")};\n${source}`);
}

/** Makes every catch block report that it was entered. Gives up if one has a form that we do not know. */
function withReportingCatches(source) {
  const found = [...source.matchAll(CATCH)];
  if (found.length > MAX_CATCHES) return undefined;
  let result = source, rest = source;
  for (const { index, 0: text } of found.reverse()) {
    if (compiles(`${source.slice(0, index)}@${source.slice(index + 1)}`)) continue;
    const end = index + text.length;
    result = `${result.slice(0, end)}${DOUBT}();${result.slice(end)}`;
    rest = `${rest.slice(0, index)}finally{${rest.slice(end)}`;
  }
  return occursInCode(rest, /(?<![\w$])catch(?![\w$])/g) ? undefined : result;
}

/** The body to run in the frozen realm, or undefined if the file needs a new context per call. */
export function fastBody(source, globals) {
  const unsuitable =
    source.length > MAX_SOURCE ||
    source.includes(DOUBT) ||
    !compiles(source) ||
    occursInCode(source, SWALLOWS_OR_DIFFERS) ||
    occursInCode(source, BARE_THIS) ||
    hasFunctionInBlock(source) ||
    redeclares(source, globals);
  return unsuitable ? undefined : withReportingCatches(source);
}

/** Names that the file may assign without declaring them. Too many does no harm. */
export function assignedNames(source) {
  const assigned = /(?<![.\w$\x80-\uffff])[A-Za-z_$\x80-\uffff][\w$\x80-\uffff]*(?=\s*=(?![=>])|\s+(?:in|of)\s)/g;
  return new Set(source.match(assigned));
}

const PLAIN_PARAMETERS = /^(?:function\s*)?[\w$]*\s*\(([\w$,\s]*)\)\s*(?:\{|=>)/;

/**
 * For a function's text, a test of whether it may read the argument at a position.
 * `fastBody` has ruled out `arguments`, `eval` and escapes, so only a parameter's plain name can.
 */
export function mayRead(text) {
  const head = PLAIN_PARAMETERS.exec(text);
  if (!head || text.includes("[native code]")) return () => true;
  const words = new Set(text.slice(head[0].length).match(/[\w$]+/g));
  const read = head[1].split(",").map((name) => words.has(name.trim()));
  return (position) => position < read.length && read[position];
}
