// Loaded before the launcher of a `think` file. It stops the debugger in the call JUDGE_STOP_AT.
import process from "node:process";

if (process.env.JUDGE_THINK_RUNTIME) {
  // A stateless bot has the random numbers of its host, which the launcher must not replace.
  const { install } = await import(process.env.JUDGE_THINK_RUNTIME);
  install({}).begin(Number(process.env.JUDGE_SEED));
  const { random } = Math;
  Object.defineProperty(Math, "random", { get: () => random, set() {} });
}

let think, calls = 0;

function thinkWithStop(...given) {
  calls += 1;
  if (calls === Number(process.env.JUDGE_STOP_AT)) debugger; // Step into the call below.
  return think(...given);
}

// The build ends the bot's file with a line that hands its function over under this name.
Object.defineProperty(globalThis, Symbol.for("think"), {
  get: () => think && thinkWithStop,
  set: (own) => (think = own),
});

process.on("exit", () => {
  if (!think) console.error("It could not be stopped. Give the function a name: function think(...).");
});
