// Makes a program of a file that defines `think`: a line of arguments in, and a line of JSON out.
// A line that begins with ! tells of a call that failed, after which the bot goes on.
import { readSync, writeSync } from "node:fs";
import Module from "node:module";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [kind, entry] = process.argv.splice(1, 3).slice(1);
const file = (process.argv[1] = resolve(entry));
const { parse, stringify } = JSON;
globalThis.PARAMS = parse(process.env.JUDGE_PARAMS ?? "{}");

// All that it prints goes to its log.
for (const name of ["log", "info", "debug", "dir"]) console[name] = console.error;
console.table = console.group = console.count = console.timeEnd = console.timeLog = console.error;
Object.defineProperty(process, "stdout", { get: () => process.stderr });

// splitmix32
let state = Number(BigInt(process.env.JUDGE_SEED ?? 0) & 0xffffffffn);
Math.random = () => {
  let mixed = (state = (state + 0x9e3779b9) | 0);
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
};

function* lines() {
  const chunk = new Uint8Array(65536), decoder = new TextDecoder();
  let unread = "";
  for (let count; (count = readSync(0, chunk, 0, chunk.length, null)); ) {
    const pieces = decoder.decode(chunk.subarray(0, count), { stream: true }).split("\n");
    pieces[0] = unread + pieces[0];
    unread = pieces.pop();
    yield* pieces;
  }
}

function encoded(answer) {
  if (answer === undefined) {
    return `!${stringify(["invalid_move", "think returned undefined. Does every path through it end in a return?"])}`;
  }
  try {
    return stringify(answer, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)).toString();
  } catch {
    return `!${stringify(["invalid_move", `think returned a ${typeof answer} that has no JSON form.`])}`;
  }
}

function described(error) {
  const place = /([^/\\\s(]+):(\d+):\d+\)?$/m.exec(error?.stack ?? "");
  return `${place ? `${place[1]}, line ${place[2]}: ` : "It threw "}${String(error).slice(0, 1000)}${place ? "" : ". Throw a new Error, to be told its line."}`.toWellFormed();
}

if (kind === "typed") {
  await import("./commonjs.mjs");
  require.main = undefined;
}
const exported = kind === "script" ? Module._load(file, null, false) : await import(pathToFileURL(file).href);
const commonjs = kind === "typed" ? module.exports : exported;
// The build ends the entry with a line that hands over a `think` which is not exported.
const found = [globalThis[Symbol.for("think")], exported?.think, exported?.default, commonjs?.think, commonjs];
const think = found.find((each) => typeof each === "function");
if (!think) {
  console.error(`${entry} defines no function called think.`);
  process.exit(1);
}
for (const line of lines()) {
  let answer;
  try {
    answer = encoded(await think(...parse(line)));
  } catch (error) {
    console.error(error);
    answer = `!${stringify(["crash", described(error)])}`;
  }
  const bytes = new TextEncoder().encode(`${answer}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(1, bytes, sent);
}
process.exit(0);
