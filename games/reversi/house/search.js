// Alpha-beta on mobility and corners, deepened while its share of the clock lasts. Near the end it is exact.
// Effort is counted in positions and not in seconds, so that the same game gets the same moves.

const ROW = 10, WALL = 2, WAYS = [-11, -10, -9, -1, 1, 9, 10, 11], WON = 1000;
const POSITIONS_PER_SECOND = 60_000, MOST_POSITIONS = 25_000;
const board = new Int8Array(ROW * ROW);
let size = 8, secondsLeft = 10, empties = [], corners = [], effort = 0;

function turnedBy(square, side, firstOnly) {
  let turned;
  for (const way of WAYS) {
    let at = square + way;
    while (board[at] === -side) at += way;
    if (board[at] !== side || at === square + way) continue;
    if (firstOnly) return true;
    while ((at -= way) !== square) (turned ??= []).push(at);
  }
  return turned;
}

function place(square, turned, side, disc = side) {
  for (const each of turned) board[each] = side;
  board[square] = disc;
}

function mobility(side) {
  let count = 0;
  for (const square of empties) if (!board[square] && turnedBy(square, side, true)) count++;
  return count;
}

function guess(side) {
  let worth = 0;
  for (const [corner, diagonal, across, down] of corners) {
    worth += board[corner] ? 12 * board[corner] : -5 * board[diagonal] - 2 * (board[across] + board[down]);
  }
  return side * worth + 2 * (mobility(side) - mobility(-side));
}

function result(side) {
  const lead = side * board.reduce((sum, cell) => (cell === WALL ? sum : sum + cell), 0);
  return WON * (lead + Math.sign(lead) * empties.filter((square) => !board[square]).length);
}

function movesOf(side, isOrdered) {
  const moves = [];
  for (const square of empties) {
    const turned = !board[square] && turnedBy(square, side);
    if (!turned) continue;
    if (isOrdered) place(square, turned, side);
    moves.push({ square, turned, value: isOrdered ? -guess(-side) : 0 });
    if (isOrdered) place(square, turned, -side, 0);
  }
  effort -= isOrdered ? moves.length : 0;
  return moves.sort((a, b) => b.value - a.value);
}

function valueOf({ square, turned }, side, depth, left, alpha, beta) {
  place(square, turned, side);
  const value = -search(-side, depth - 1, left - 1, -beta, -alpha, false);
  place(square, turned, -side, 0);
  return value;
}

function search(side, depth, left, alpha, beta, hasPassed) {
  effort -= left < 6 ? 0.1 : 1;
  if (!left) return result(side);
  if (!depth || effort < 0) return guess(side);
  const moves = movesOf(side, depth > 2 && left > 5);
  if (!moves.length) return hasPassed ? result(side) : -search(-side, depth, left, -beta, -alpha, true);
  for (const move of moves) if ((alpha = Math.max(alpha, valueOf(move, side, depth, left, alpha, beta))) >= beta) break;
  return alpha;
}

function choose(side) {
  empties = [...board.keys()].filter((square) => !board[square]);
  const left = empties.length, moves = movesOf(side, true);
  effort = Math.min(MOST_POSITIONS, (POSITIONS_PER_SECOND * Math.max(secondsLeft, 0.3)) / (left / 2 + 2)) * (left <= 14 ? 8 : 1);
  let note = "";
  for (let depth = 1; depth <= left; depth = depth >= 4 && depth < left && left <= 14 ? left : depth + 1) {
    let alpha = -Infinity, best;
    for (const move of moves) {
      const value = valueOf(move, side, depth, left, alpha, Infinity);
      if (value > alpha) [alpha, best] = [value, move];
    }
    if (effort < 0) break;
    moves.unshift(...moves.splice(moves.indexOf(best), 1));
    note = depth === left ? `exactly ${alpha / WON}` : `depth ${depth}`;
  }
  const [{ square, turned }] = moves;
  place(square, turned, side);
  return `${"abcdefgh"[(square % ROW) - 1]}${Math.floor(square / ROW)} ${note}`;
}

function clear() {
  board.fill(WALL);
  for (let row = 1; row <= size; row++) board.fill(0, row * ROW + 1, row * ROW + size + 1);
  const middle = (size / 2) * (ROW + 1);
  board[middle] = board[middle + ROW + 1] = -1;
  board[middle + 1] = board[middle + ROW] = 1;
  corners = [[1, 1, 1, 1], [1, size, 1, -1], [size, 1, -1, 1], [size, size, -1, -1]]
    .map(([row, column, down, across]) => [0, down * ROW + across, across, down * ROW].map((step) => row * ROW + column + step));
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [command, first, second] = line.split(" "), side = first === "black" ? 1 : -1;
  if (command === "boardsize") size = Number(first);
  if (command === "clear_board") clear();
  if (command === "time_left") secondsLeft = Number(second);
  if (command === "play") {
    const square = second[1] * ROW + second.charCodeAt(0) - 96;
    place(square, turnedBy(square, side), side);
  }
  console.log(`= ${command === "genmove" ? choose(side) : ""}\n`);
});
