// Gives a bot in JavaScript or TypeScript the functions that CodinGame gives it, and starts it.
const { pathToFileURL } = require("node:url");

const decoder = new TextDecoder();
const chunk = new Uint8Array(1 << 16);
let text = "";
let position = 0;

globalThis.readline = () => {
  let end;
  while ((end = text.indexOf("\n", position)) < 0) {
    const count = Deno.stdin.readSync(chunk);
    if (count === null) Deno.exit(0); // the match is over
    text = text.slice(position) + decoder.decode(chunk.subarray(0, count), { stream: true });
    position = 0;
  }
  const line = text.slice(position, end);
  position = end + 1;
  return line;
};
globalThis.print = (...values) => console.log(values.map(String).join(" "));
globalThis.printErr = (...values) => console.error(...values);

const file = require("node:path").resolve(process.env.JUDGE_BOT_FILE);
process.argv[1] = file;
if (/\.c?js$/.test(file)) {
  require("node:module")._load(file, null, true); // as the main module, and not in strict mode
} else {
  import(pathToFileURL(file).href);
}
