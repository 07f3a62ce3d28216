val turns = listOf("left", "up", "right", "down")
var moves = 0

// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
fun decide(x: Int, y: Int): String {
    System.err.println("at $x $y") // stderr is your private log
    return turns[moves++ / 3 % 4] // round and round a square
}

fun main() {
    val position = Regex(""""position": ?\[(-?\d+), ?(-?\d+)""")
    while (true) {
        val line = readLine() ?: break
        val me = line.indexOf("\"i\":")
        if (me < 0) continue // only ticks are answered
        val (x, y) = position.find(line, me)!!.destructured
        println("{\"command\": \"${decide(x.toInt(), y.toInt())}\"}")
    }
}
