// verdict: memory
public class Allocates {
    public static void main(String[] arguments) {
        for (var kept = new java.util.ArrayList<long[]>(); ; ) kept.add(new long[1 << 20]);
    }
}
