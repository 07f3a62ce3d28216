using System;
using System.Collections.Generic;
using System.Linq;

class Bot {
    static int turns = 0;

    // Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
    // milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
    static string Choose(string fen, string[] moves, int clockMs) {
        string best = moves[7 * ++turns % moves.Length]; // any move, unless there is a capture
        foreach (string move in moves) if (Gain(fen, move) > Gain(fen, best)) best = move;
        return best;
    }

    static int Gain(string fen, string move) => ".pnbrq".IndexOf(char.ToLowerInvariant(PieceAt(fen, move.Substring(2))));

    // The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
    static char PieceAt(string fen, string square) {
        var squares = fen.Split(' ')[0].SelectMany(each => char.IsDigit(each) ? new string('.', each - '0') : each.ToString());
        return squares.ElementAt(9 * ('8' - square[1]) + square[0] - 'a');
    }

    // The rest speaks UCI, and needs no change.
    static void Main() {
        var options = new Dictionary<string, string[]>();
        for (string line; (line = Console.ReadLine()) != null && line != "quit";) {
            string[] words = line.Split(' ');
            if (line == "uci") Console.WriteLine("option name CurrentFEN type string\noption name LegalMoves type string\nuciok");
            if (line == "isready") Console.WriteLine("readyok");
            if (words[0] == "setoption") options[words[2]] = words.Skip(4).ToArray();
            if (words[0] == "go") {
                string[] fen = options["CurrentFEN"];
                int clock = Array.IndexOf(words, fen[1] + "time"), clockMs = clock < 0 ? 0 : int.Parse(words[clock + 1]);
                Console.WriteLine("bestmove " + Choose(string.Join(" ", fen), options["LegalMoves"], clockMs));
            }
        }
    }
}
