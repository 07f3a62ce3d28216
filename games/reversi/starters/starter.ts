import { createInterface } from "node:readline";

type Board = (string | null)[][];
interface Move { row: number; column: number; turned: number[][] }

// Called on your turn. board[row][column] is "black", "white" or null, and each of the legal `moves` has
// a `row`, a `column` and the discs that it would turn, as `turned`. Return one of `moves`.
function choose(board: Board, me: string, moves: Move[]): Move {
  const isCorner = ({ row, column }: Move) => row % (size - 1) === 0 && column % (size - 1) === 0;
  return moves.find(isCorner) ?? moves[0];
}

// The rest speaks GTP, and needs no change.
let size = 8, board: Board = [];

function moveAt(row: number, column: number, colour: string): Move {
  const turned: number[][] = [];
  for (const down of [-1, 0, 1]) for (const right of [-1, 0, 1]) {
    const run: number[][] = [];
    let y = row + down, x = column + right;
    for (; board[y]?.[x] && board[y][x] !== colour; y += down, x += right) run.push([y, x]);
    if (board[y]?.[x]) turned.push(...run);
  }
  return { row, column, turned };
}

function play({ row, column, turned }: Move, colour: string): string {
  for (const [y, x] of [[row, column], ...turned]) board[y][x] = colour;
  return "abcdefgh"[column] + (row + 1);
}

createInterface({ input: process.stdin }).on("line", (line: string) => {
  const [command, first, second] = line.split(" ");
  let answer = "";
  if (command === "boardsize") size = Number(first);
  if (command === "clear_board") {
    board = Array.from({ length: size }, () => Array(size).fill(null));
    for (const y of [size / 2 - 1, size / 2]) for (const x of [size / 2 - 1, size / 2]) board[y][x] = x === y ? "white" : "black";
  }
  if (command === "play") play(moveAt(Number(second[1]) - 1, "abcdefgh".indexOf(second[0]), first), first);
  if (command === "genmove") {
    const moves = board.flatMap((cells, row) => cells.flatMap((cell, column) => (cell ? [] : moveAt(row, column, first))));
    answer = play(choose(board, first, moves.filter((move) => move.turned.length)), first);
  }
  console.log(`= ${answer}\n`);
});
