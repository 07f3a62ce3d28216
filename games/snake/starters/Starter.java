import java.util.Scanner;

public class Starter {
    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        int n = input.nextInt(); // the board is n by n
        int v = input.nextInt(); // digits run from 2 to v + 1
        String snake = input.next(); // the head first

        // A spiral out from the centre. It ignores the digits: that is yours to improve.
        StringBuilder moves = new StringBuilder();
        for (int run = 0; run < 2 * n; run++) {
            moves.append(String.valueOf("RULD".charAt(run % 4)).repeat(run / 2 + 1));
        }
        moves.setLength(n * n - 1);

        System.out.println(moves.length());
        System.out.println(String.join("\n", moves.toString().split("")));
    }
}
