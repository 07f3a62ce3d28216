import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts a Topcoder tester without a display, on a seed that always gives the same case.
 *
 * <p>Its arguments are the tester's class, the seed, the largest seed that the tester can read, and then the
 * tester's own options.
 */
public class Launcher {
    public static void main(String[] words) throws Throwable {
        System.setProperty("java.awt.headless", "true");
        start(Launcher.class.getClassLoader(), List.of(words));
    }

    static void start(ClassLoader loader, List<String> words) throws Throwable {
        // On seed 0 a tester makes a new case each time, and it takes a negative seed for an option. So those,
        // and seeds that are too large for it, wrap around. All others stay as they are.
        long seed = 1 + Math.floorMod(Long.parseLong(words.get(1)) - 1, Long.parseLong(words.get(2)));
        List<String> options = new ArrayList<>(List.of("-seed", Long.toString(seed)));
        options.addAll(words.subList(3, words.size()));

        Method main = loader.loadClass(words.get(0)).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) options.toArray(new String[0]));
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
