var turns = 0

// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
fun choose(fen: String, moves: List<String>, clockMs: Int): String {
    fun gain(move: String) = ".pnbrq".indexOf(pieceAt(fen, move.substring(2)), ignoreCase = true)
    val anyMove = moves[7 * ++turns % moves.size]
    return moves.fold(anyMove) { best, move -> if (gain(move) > gain(best)) move else best } // the best capture
}

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
fun pieceAt(fen: String, square: String): Char {
    val squares = fen.substringBefore(' ').map { if (it.isDigit()) ".".repeat(it - '0') else it.toString() }
    return squares.joinToString("")[9 * ('8' - square[1]) + (square[0] - 'a')]
}

// The rest speaks UCI, and needs no change.
fun main() {
    val options = HashMap<String, List<String>>()
    while (true) {
        val words = (readLine() ?: break).split(" ")
        when (words[0]) {
            "uci" -> println("option name CurrentFEN type string\noption name LegalMoves type string\nuciok")
            "isready" -> println("readyok")
            "setoption" -> options[words[2]] = words.drop(4)
            "go" -> {
                val fen = options.getValue("CurrentFEN")
                val clock = words.indexOf(fen[1] + "time")
                val clockMs = if (clock < 0) 0 else words[clock + 1].toInt()
                println("bestmove " + choose(fen.joinToString(" "), options.getValue("LegalMoves"), clockMs))
            }
            "quit" -> return
        }
    }
}
