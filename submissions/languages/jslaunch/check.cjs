// Compiles a file without running it, and says where a syntax error is. It also settles, as Node does,
// whether JavaScript is an ES module, and keeps TypeScript without its types, for a `think` host.
const fs = require("node:fs");
const { stripTypeScriptTypes } = require("node:module");
const { Script } = require("node:vm");

const [file, moduleMark, stripped] = process.argv.slice(2);
const source = fs.readFileSync(file, "utf8");
const MODULE_SYNTAX = /^(?:import\b[ \t]*[\w{*'"]|export[ \t]+[\w{*])|\bimport\.meta\b/m;

function fail(line, error) {
  const place = line ? `, line ${line}` : "";
  console.error(`${file}${place}: ${error}\n    ${source.split("\n")[line - 1]?.trim().slice(0, 200) ?? ""}`);
  process.exit(1);
}

function syntaxError(opening) {
  Error.stackTraceLimit = 0; // V8 gives the place of a syntax error only when there are no frames
  try {
    new Script(`(${opening} () {${source}\n})`, { filename: file });
  } catch (error) {
    return [Deno[Deno.internal].core.destructureError(error).frames[0]?.lineNumber, error];
  }
}

function withoutTypes() {
  try {
    return stripTypeScriptTypes(source); // which keeps every line in its place, but knows no enums
  } catch {
    return stripTypeScriptTypes(source, { mode: "transform" });
  }
}

if (/\.[cm]?ts$/.test(file)) {
  try {
    fs.writeFileSync(stripped, withoutTypes().replace(/^export[ \t]+(?:default[ \t]+(?=function)|\{[^}]*\};?)?/gm, ""));
  } catch (error) {
    fail(/:(\d+):\d+/.exec(error.message)?.[1], error.message);
  }
} else if (file.endsWith(".mjs") || (syntaxError("function") && MODULE_SYNTAX.test(source))) {
  fs.writeFileSync(moduleMark, "");
} else if (syntaxError("async function")) {
  if (syntaxError("function")) fail(...syntaxError("async function"));
} else if (syntaxError("function")) {
  fs.writeFileSync(`${file}.mjs`, source); // Deno would not take an await alone for the sign of a module
}
