using System;
using System.Linq;

class Bot {
    static void Main() {
        // The board is n by n. Then come v, since digits run from 2 to v + 1, and the snake, with its head first.
        int n = int.Parse(Console.In.ReadToEnd().Trim().Split()[0]);

        // A spiral out from the centre. It ignores the digits: that is yours to improve.
        var moves = Enumerable.Range(0, 2 * n).SelectMany(run => Enumerable.Repeat("RULD"[run % 4], run / 2 + 1));
        Console.WriteLine(n * n - 1);
        Console.WriteLine(string.Join("\n", moves.Take(n * n - 1)));
    }
}
