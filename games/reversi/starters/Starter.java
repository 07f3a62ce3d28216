import java.util.*;

public class Starter {
    static int size = 8;
    static char[] board = new char[100]; // by square, 10 * row + column, both from 1: 'b', 'w', or 0

    // Called on your turn, with your colour. Return one of the legal moves.
    static int choose(char me, List<Integer> moves) {
        for (int corner : new int[] {11, 10 + size, 10 * size + 1, 11 * size})
            if (moves.contains(corner)) return corner;
        return moves.get(moves.size() - 1);
    }

    // The rest speaks GTP, and needs no change.
    static List<Integer> turnedBy(int move, char colour) {
        List<Integer> turned = new ArrayList<>();
        for (int step : new int[] {-11, -10, -9, -1, 1, 9, 10, 11}) {
            int end = move + step;
            while (board[end] != 0 && board[end] != colour) end += step;
            for (int at = move + step; board[end] == colour && at != end; at += step) turned.add(at);
        }
        return turned;
    }

    static void play(int move, char colour) {
        for (int at : turnedBy(move, colour)) board[at] = colour;
        board[move] = colour;
    }

    static String answer(String[] words) {
        if (words[0].equals("boardsize")) size = Integer.parseInt(words[1]);
        if (words[0].equals("clear_board")) {
            board = new char[100];
            int middle = 11 * size / 2;
            board[middle] = board[middle + 11] = 'w';
            board[middle + 1] = board[middle + 10] = 'b';
        }
        if (words[0].equals("play")) play(10 * (words[2].charAt(1) - '0') + words[2].charAt(0) - 'a' + 1, words[1].charAt(0));
        if (!words[0].equals("genmove")) return "";
        char me = words[1].charAt(0);
        List<Integer> moves = new ArrayList<>();
        for (int at = 11; at <= 11 * size; at++)
            if (at % 10 >= 1 && at % 10 <= size && board[at] == 0 && !turnedBy(at, me).isEmpty()) moves.add(at);
        int move = choose(me, moves);
        play(move, me);
        return (char) ('a' + move % 10 - 1) + "" + move / 10;
    }

    public static void main(String[] args) {
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); )
            System.out.println("= " + answer(input.nextLine().split(" ")) + "\n");
    }
}
