import { readFileSync } from "node:fs";

const [n, v, snake] = readFileSync(0, "utf8").trim().split(/\s+/);
// The board is n by n, digits run from 2 to v + 1, and the snake has its head first.

// A spiral out from the centre. It ignores the digits: that is yours to improve.
let moves = "";
for (let run = 0; run < 2 * n; run++) moves += "RULD"[run % 4].repeat((run >> 1) + 1);
console.log([n * n - 1, ...moves.slice(0, n * n - 1)].join("\n"));
