// Compiles a CommonJS file without running it, and says where a syntax error is.
const source = require("node:fs").readFileSync(process.argv[2], "utf8");
const { Script } = require("node:vm");

Error.stackTraceLimit = 0; // V8 gives the place of a syntax error only when there are no frames
try {
  new Script(`(function () {${source}\n})`, { filename: process.argv[2] });
} catch (error) {
  const line = Deno[Deno.internal].core.destructureError(error).frames[0]?.lineNumber;
  console.error(`${process.argv[2]}, line ${line}: ${error}\n    ${source.split("\n")[line - 1]?.trim().slice(0, 200) ?? ""}`);
  process.exit(1);
}
