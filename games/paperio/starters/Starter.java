// This needs no library. To read the whole state, use Gson or org.json if the rule page lists them.
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class Starter {
    static final String[] TURNS = {"left", "up", "right", "down"};
    static final Pattern POSITION = Pattern.compile("\"position\": \\[(\\d+), (\\d+)\\]");
    static int moves = 0;

    // Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
    static String decide(int x, int y) {
        System.err.println("at " + x + " " + y); // stderr is your private log
        return TURNS[moves++ / 3 % 4]; // round and round a square
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            int me = line.indexOf("\"i\":");
            Matcher position = POSITION.matcher(line);
            if (me < 0 || !position.find(me)) continue; // only ticks are answered
            String command = decide(Integer.parseInt(position.group(1)), Integer.parseInt(position.group(2)));
            System.out.println("{\"command\": \"" + command + "\"}");
        }
    }
}
