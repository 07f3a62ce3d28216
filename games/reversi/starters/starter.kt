var size = 8
val board = CharArray(100) { ' ' } // by 10 * row + column, from 1: 'b', 'w', or ' ' for empty and the border

// Called on your turn, with your colour. A move is 10 * row + column. Return one of the legal ones.
fun choose(me: Char, moves: List<Int>): Int {
    val corners = listOf(11, 10 + size, 10 * size + 1, 11 * size)
    return moves.find { it in corners } ?: moves.last()
}

// The rest speaks GTP, and needs no change.
fun turned(move: Int, colour: Char): List<Int> = listOf(-11, -10, -9, -1, 1, 9, 10, 11).flatMap { step ->
    val run = generateSequence(move + step) { it + step }.takeWhile { board[it] != ' ' && board[it] != colour }.toList()
    if (board[move + step * (run.size + 1)] == colour) run else listOf()
}

fun play(move: Int, colour: Char): String {
    for (at in turned(move, colour) + move) board[at] = colour
    return "${'a' + (move % 10 - 1)}${move / 10}"
}

fun main() {
    while (true) {
        val words = (readLine() ?: break).split(" ")
        var answer = ""
        when (words[0]) {
            "boardsize" -> size = words[1].toInt()
            "clear_board" -> {
                board.fill(' ')
                for (offset in listOf(0, 11)) board[11 * size / 2 + offset] = 'w'
                for (offset in listOf(1, 10)) board[11 * size / 2 + offset] = 'b'
            }
            "play" -> if (words[2] != "pass") play(10 * (words[2][1] - '0') + (words[2][0] - 'a') + 1, words[1][0])
            "genmove" -> {
                val me = words[1][0]
                val squares = (1..size).flatMap { row -> (1..size).map { 10 * row + it } }
                answer = play(choose(me, squares.filter { board[it] == ' ' && turned(it, me).isNotEmpty() }), me)
            }
        }
        println("= $answer\n")
    }
}
