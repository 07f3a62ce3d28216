using System;
using System.Collections.Generic;
using System.Linq;

class Bot {
    static int size = 8;
    static char[] board = new char[100]; // by 10 * row + column, from 1: 'b', 'w', or 0 for empty and the border

    // Called on your turn, with your colour. A move is 10 * row + column. Return one of the legal ones.
    static int Choose(char me, List<int> moves) {
        int[] corners = {11, 10 + size, 10 * size + 1, 11 * size};
        return moves.Intersect(corners).DefaultIfEmpty(moves.Last()).First();
    }

    // The rest speaks GTP, and needs no change.
    static IEnumerable<int> Turned(int move, char colour) {
        foreach (int step in new[] {-11, -10, -9, -1, 1, 9, 10, 11}) {
            int at = move + step;
            while (board[at] != 0 && board[at] != colour) at += step;
            if (board[at] == 0) continue;
            for (at -= step; at != move; at -= step) yield return at;
        }
    }

    static string Play(int move, char colour) {
        foreach (int at in Turned(move, colour).ToList()) board[at] = colour;
        board[move] = colour;
        return $"{(char)('a' + move % 10 - 1)}{move / 10}";
    }

    static void Main() {
        for (string line; (line = Console.ReadLine()) != null;) {
            string[] words = line.Split(' ');
            string answer = "";
            if (words[0] == "boardsize") size = int.Parse(words[1]);
            if (words[0] == "clear_board") {
                int centre = 11 * size / 2;
                board = new char[100];
                board[centre] = board[centre + 11] = 'w';
                board[centre + 1] = board[centre + 10] = 'b';
            }
            if (words[0] == "play" && words[2] != "pass") Play(10 * (words[2][1] - '0') + words[2][0] - 'a' + 1, words[1][0]);
            if (words[0] == "genmove") {
                char me = words[1][0];
                var squares = Enumerable.Range(1, size).SelectMany(row => Enumerable.Range(10 * row + 1, size));
                answer = Play(Choose(me, squares.Where(at => board[at] == 0 && Turned(at, me).Any()).ToList()), me);
            }
            Console.WriteLine("= " + answer + "\n");
        }
    }
}
