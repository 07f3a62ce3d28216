using System;
using System.Text.RegularExpressions;

class Bot {
    static readonly string[] Turns = {"left", "up", "right", "down"};
    static int moves = 0;

    // Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
    static string Decide(int x, int y) {
        Console.Error.WriteLine($"at {x} {y}"); // stderr is your private log
        return Turns[moves++ / 3 % 4]; // round and round a square
    }

    static void Main() {
        var position = new Regex(@"""position"": ?\[(-?\d+), ?(-?\d+)");
        for (string line; (line = Console.ReadLine()) != null;) {
            int me = line.IndexOf("\"i\":", StringComparison.Ordinal);
            if (me < 0) continue; // only ticks are answered
            var at = position.Match(line, me).Groups;
            string command = Decide(int.Parse(at[1].Value), int.Parse(at[2].Value));
            Console.WriteLine("{\"command\": \"" + command + "\"}");
        }
    }
}
