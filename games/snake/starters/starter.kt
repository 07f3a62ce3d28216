fun main() {
    // The board is n by n. Then come v, since digits run from 2 to v + 1, and the snake, with its head first.
    val n = System.`in`.bufferedReader().readText().trim().split(Regex("\\s+"))[0].toInt()

    // A spiral out from the centre. It ignores the digits: that is yours to improve.
    val moves = (0 until 2 * n).flatMap { run -> List(run / 2 + 1) { "RULD"[run % 4] } }.take(n * n - 1)
    println(moves.size)
    println(moves.joinToString("\n"))
}
