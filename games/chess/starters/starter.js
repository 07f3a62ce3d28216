const WORTH = { p: 1, n: 3, b: 3, r: 5, q: 9 };
let turns = 0;

// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
function choose(fen, moves, clockMs) {
  const gain = (move) => WORTH[pieceAt(fen, move.slice(2)).toLowerCase()] ?? 0;
  const anyMove = moves[(7 * ++turns) % moves.length];
  return moves.reduce((best, move) => (gain(move) > gain(best) ? move : best), anyMove); // the best capture
}

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
function pieceAt(fen, square) {
  const squares = fen.split(" ")[0].replace(/\d/g, (count) => ".".repeat(count));
  return squares[9 * (8 - square[1]) + "abcdefgh".indexOf(square[0])];
}

// The rest speaks UCI, and needs no change.
const options = {};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [command, ...words] = line.split(" ");
  if (command === "uci") console.log("option name CurrentFEN type string\noption name LegalMoves type string\nuciok");
  if (command === "isready") console.log("readyok");
  if (command === "setoption") options[words[1]] = words.slice(3);
  if (command === "go") {
    const clock = words.indexOf(options.CurrentFEN[1] + "time"), clockMs = clock < 0 ? 0 : Number(words[clock + 1]);
    console.log("bestmove " + choose(options.CurrentFEN.join(" "), options.LegalMoves, clockMs));
  }
  if (command === "quit") process.exit();
});
