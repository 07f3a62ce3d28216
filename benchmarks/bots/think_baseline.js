// The baseline: a Duragonball referee in the bots' own process, with no sandbox and no clock, that opens a
// new V8 context per call. Each file is compiled once, contexts are of the cheapest kind, and start-up is
// not counted. Usage: deno run --allow-read think_baseline.js FILE...
import vm from "node:vm";

const scripts = Deno.args.map((path) => new vm.Script(`${Deno.readTextFileSync(path)}\n;think`));
let calls = 0;

function ask(script, me, you) {
  calls++;
  const think = script.runInContext(vm.createContext(vm.constants.DONT_CONTEXTIFY));
  const copy = (history) => history.map(([mine, theirs]) => [mine, theirs]);
  return think(me.hp, me.mp, you.hp, you.mp, copy(me.history), me.oldGames.map(copy));
}

function afterTurn({ hp, mp }, action, theirMp, theirs) {
  if (theirs !== "attack") return { hp, mp: Math.max(mp + { charge: 1, attack: -1, block: 0 }[action], 0) };
  if (action === "block") return { hp: Math.max(hp - theirMp, 0), mp: mp + 1 };
  return { hp: Math.max(hp - theirMp - 1, 0), mp: 0 };
}

function playMatch(first, second) {
  const [a, b] = [0, 1].map(() => ({ wins: 0, oldGames: [] }));
  for (let round = 0; round < 11 && a.wins < 6 && b.wins < 6; round++) {
    for (const side of [a, b]) Object.assign(side, { hp: 25, mp: 0, history: [] });
    while (a.hp && b.hp && a.history.length < 50) {
      const x = ask(first, a, b), y = ask(second, b, a);
      const after = [afterTurn(a, x, b.mp, y), afterTurn(b, y, a.mp, x)];
      Object.assign(a, after[0]).history.push([x, y]);
      Object.assign(b, after[1]).history.push([y, x]);
    }
    if (a.hp !== b.hp) (a.hp > b.hp ? a : b).wins++;
    for (const side of [a, b]) side.oldGames.push(side.history);
  }
}

// A sample of the league, with every bot once in each seat: the whole of it would take minutes.
const started = performance.now();
scripts.forEach((script, index) => playMatch(script, scripts[(index + 7) % scripts.length]));
console.log(JSON.stringify({ calls, seconds: (performance.now() - started) / 1000 }));
