import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Starter {
    static int turns = 0;

    // Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
    // milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
    static String choose(String fen, List<String> moves, int clockMs) {
        String best = moves.get(7 * ++turns % moves.size()); // any move, unless there is a capture
        for (String move : moves) if (gain(fen, move) > gain(fen, best)) best = move;
        return best;
    }

    static int gain(String fen, String move) {
        return ".pnbrq".indexOf(Character.toLowerCase(pieceAt(fen, move.substring(2))));
    }

    // The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
    static char pieceAt(String fen, String square) {
        StringBuilder squares = new StringBuilder();
        for (char each : fen.split(" ")[0].toCharArray()) squares.append(Character.isDigit(each) ? ".".repeat(each - '0') : each);
        return squares.charAt(9 * ('8' - square.charAt(1)) + square.charAt(0) - 'a');
    }

    // The rest speaks UCI, and needs no change.
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Map<String, List<String>> options = new HashMap<>();
        for (String line; (line = input.readLine()) != null && !line.equals("quit"); ) {
            List<String> words = List.of(line.split(" "));
            if (line.equals("uci")) System.out.println("option name CurrentFEN type string\noption name LegalMoves type string\nuciok");
            if (line.equals("isready")) System.out.println("readyok");
            if (line.startsWith("setoption ")) options.put(words.get(2), words.subList(4, words.size()));
            if (line.startsWith("go ")) {
                List<String> fen = options.get("CurrentFEN");
                int clock = words.indexOf(fen.get(1) + "time"), clockMs = clock < 0 ? 0 : Integer.parseInt(words.get(clock + 1));
                System.out.println("bestmove " + choose(String.join(" ", fen), options.get("LegalMoves"), clockMs));
            }
        }
    }
}
