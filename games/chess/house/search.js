// Alpha-beta on material and the centre, deepened until its nodes are spent. It takes its first moves from the
// judge. Below those it knows no castling, no en passant and no promotion but to a queen.

const NODES = 10_000, NODES_PER_CLOCK_MS = 8, MATE = 100_000;
const [PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING] = [1, 2, 3, 4, 5, 6];
const LETTERS = ".pnbrqk", WORTH = [0, 100, 310, 325, 500, 920, 0], CENTRE_WORTH = [0, 3, 8, 5, 1, 1, 0];
const STRAIGHT = [1, -1, 16, -16], DIAGONAL = [15, 17, -15, -17], AROUND = [...STRAIGHT, ...DIAGONAL];
const STEPS = [[], [], [14, 18, 31, 33, -14, -18, -31, -33], DIAGONAL, STRAIGHT, AROUND, AROUND];

// A square is 16 * rank + file, so one that is off the board has a bit of 0x88. White's pieces are positive.
const SQUARES = Array.from({ length: 64 }, (_, at) => at + (at & 56));
const CENTRE = Array.from({ length: 128 }, (_, at) => 7 - Math.abs((at & 7) - 3.5) - Math.abs((at >> 4) - 3.5));
const board = new Int8Array(128), seen = new Set();
let nodesLeft = 0;

const squareOf = (name) => 16 * (name[1] - 1) + "abcdefgh".indexOf(name[0]);
const slides = (kind) => kind !== KNIGHT && kind !== KING;

function setUp(placement) {
  const letters = placement.replace(/\d/g, (count) => ".".repeat(count));
  for (const at of SQUARES) {
    const letter = letters[9 * (7 - (at >> 4)) + (at & 7)];
    board[at] = LETTERS.indexOf(letter.toLowerCase()) * (letter < "a" ? 1 : -1);
  }
}

function isInCheck(side) {
  const king = board.indexOf(KING * side);
  if (board[king + 15 * side] === -side * PAWN || board[king + 17 * side] === -side * PAWN) return true;
  for (let kind = KNIGHT; kind <= KING; kind++) for (const step of STEPS[kind]) {
    let at = king + step;
    while (slides(kind) && !(at & 0x88) && !board[at]) at += step;
    if (board[at] === -side * kind) return true;
  }
  return false;
}

/** Moves that may still leave the king in check, with the best captures first. */
function movesOf(side, onlyCaptures) {
  const moves = [];
  const add = (from, to, piece) => {
    const order = board[to] ? 10 * Math.abs(board[to]) - Math.abs(piece) : 0;
    if (order || !onlyCaptures) moves.push({ from, to, piece, order });
  };
  for (const from of SQUARES) {
    const kind = board[from] * side;
    if (kind === PAWN) {
      const ahead = from + 16 * side, piece = ahead < 8 || ahead >= 112 ? QUEEN * side : side;
      for (const to of [ahead - 1, ahead + 1]) if (board[to] * side < 0) add(from, to, piece);
      if (board[ahead]) continue;
      add(from, ahead, piece);
      if (from >> 4 === (side > 0 ? 1 : 6) && !board[ahead + 16 * side]) add(from, ahead + 16 * side, piece);
    } else if (kind > 0) for (const step of STEPS[kind]) {
      for (let to = from + step; !(to & 0x88) && board[to] * side <= 0; to += step) {
        add(from, to, board[from]);
        if (board[to] || !slides(kind)) break;
      }
    }
  }
  return moves.sort((one, other) => other.order - one.order);
}

function valueForWhite() {
  let value = 0, material = 0;
  for (const at of SQUARES) {
    const side = Math.sign(board[at]), kind = board[at] * side;
    const advance = kind === PAWN ? (side > 0 ? at >> 4 : 7 - (at >> 4)) ** 2 : 0;
    value += side * (WORTH[kind] + CENTRE_WORTH[kind] * CENTRE[at] + advance);
    material += WORTH[kind];
  }
  const white = board.indexOf(KING), black = board.indexOf(-KING);
  const apart = Math.abs((white & 7) - (black & 7)) + Math.abs((white >> 4) - (black >> 4));
  // Kings shelter while the board is full. Later they come out, and the stronger one closes in for the mate.
  if (material > 4000) return value - 8 * (CENTRE[white] - CENTRE[black]);
  return value + 10 * (CENTRE[white] - CENTRE[black]) - (Math.abs(value) > 300 ? 5 * Math.sign(value) * apart : 0);
}

/** The value for `side`. From depth 0 on, only captures are searched. */
function search(side, depth, alpha, beta) {
  let best = depth > 0 ? -Infinity : side * valueForWhite();
  if (--nodesLeft < 0 || best >= beta) return Math.max(best, -MATE);
  for (const { from, to, piece } of movesOf(side, depth <= 0)) {
    const moved = board[from], taken = board[to];
    board[to] = piece;
    board[from] = 0;
    if (!isInCheck(side)) best = Math.max(best, -search(-side, depth - 1, -beta, -Math.max(alpha, best)));
    board[to] = taken;
    board[from] = moved;
    if (best >= beta) break;
  }
  return best > -Infinity ? best : isInCheck(side) ? -MATE - depth : 0;
}

function play(move, side) {
  const from = squareOf(move), to = squareOf(move.slice(2)), kind = board[from] * side;
  if (kind === PAWN && (to - from) % 16 && !board[to]) board[to - 16 * side] = 0;
  if (kind === KING && Math.abs(to - from) === 2) {
    board[to > from ? from + 3 : from - 4] = 0;
    board[(from + to) / 2] = ROOK * side;
  }
  board[to] = move[4] ? LETTERS.indexOf(move[4]) * side : board[from];
  board[from] = 0;
}

function choose(placement, side, moves, nodes) {
  const playFirst = (move) => (setUp(placement), play(move, side), board.join());
  const repeating = new Set(moves.filter((move) => seen.has(playFirst(move))));
  nodesLeft = nodes;
  for (let depth = 1; depth <= 20 && nodesLeft > 0; depth++) {
    let best = -Infinity, choice = moves[0];
    for (const move of moves) {
      playFirst(move);
      const value = repeating.has(move) ? 0 : -search(-side, depth - 1, -Infinity, -best);
      if (nodesLeft < 0) break; // that search was cut off
      if (value > best) [best, choice] = [value, move];
    }
    moves = [choice, ...moves.filter((move) => move !== choice)];
    if (best >= MATE) break;
    if (best > -MATE) console.log(`info depth ${depth} score cp ${Math.round(best)} pv ${choice}`);
  }
  seen.add(playFirst(moves[0]));
  return moves[0];
}

const options = {};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [command, ...words] = line.split(" ");
  const after = (word) => (words.includes(word) ? Number(words[words.indexOf(word) + 1]) : Infinity);
  if (command === "uci") console.log("option name CurrentFEN type string\noption name LegalMoves type string\nuciok");
  if (command === "isready") console.log("readyok");
  if (command === "setoption") options[words[1]] = words.slice(3);
  if (command === "go") {
    const [placement, colour] = options.CurrentFEN;
    const nodes = Math.min(NODES, after("nodes"), NODES_PER_CLOCK_MS * after(`${colour}time`));
    console.log(`bestmove ${choose(placement, colour === "w" ? 1 : -1, options.LegalMoves, nodes)}`);
  }
  if (command === "quit") process.exit();
});
