import java.util.*;

/** In cg-brutaltester's older protocol. In each of two turns a seat is sent chance numbers, and may BID. */
public class OldReferee {
    static int getMillisTimeForRound() { return 200; }
    static int getMinimumPlayerCount() { return 3; }

    static int handlePlayerOutput(int seat, String move) {
        if (move.startsWith("BID ")) return Integer.parseInt(move.split(" ")[1]);
        if (!move.equals("WAIT")) System.err.println("###Error " + seat + " InvalidInput No such order: " + move);
        return 0;
    }

    public static void main(String[] words) {
        Scanner in = new Scanner(System.in);
        int[] bids = new int[Integer.parseInt(in.nextLine().split(" ")[1])];
        List<Integer> cards = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
        Collections.shuffle(cards);
        Object[] chance = {
            new Random(System.currentTimeMillis()).nextInt(), System.nanoTime(), new Random().nextInt(), Math.random(), cards
        };
        for (int turn = 0; turn < 2; turn++) {
            for (int seat = 0; seat < bids.length; seat++) {
                System.out.println("###Input " + seat);
                System.out.println(Arrays.stream(chance).map(each -> each.toString().replace(" ", "")).toList());
                System.out.println("###Output " + seat + " 1");
                bids[seat] += handlePlayerOutput(seat, in.nextLine());
            }
        }
        TreeMap<Integer, String> places = new TreeMap<>();
        for (int seat = 0; seat < bids.length; seat++) places.merge(-bids[seat], "" + seat, String::concat);
        System.out.println("###End " + String.join(" ", places.values()));
    }
}
