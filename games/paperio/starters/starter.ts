import { createInterface } from "node:readline";

interface Player { position: [number, number] } // the rules list the other keys
interface Tick { players: Record<string, Player> }

const TURNS = ["left", "up", "right", "down"];
let moves = 0;

// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
function decide(me: Player, params: Tick): string {
  console.error("at", me.position); // stderr is your private log
  return TURNS[Math.floor(moves++ / 3) % 4]; // round and round a square
}

createInterface({ input: process.stdin }).on("line", (line: string) => {
  const { type, params } = JSON.parse(line);
  if (type === "tick") console.log(JSON.stringify({ command: decide(params.players.i, params) }));
});
