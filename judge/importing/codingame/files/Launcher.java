import java.io.*;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;

/**
 * Starts a class of the jars in the folder "jars", which are searched in the order of their names.
 *
 * A replay is checked by running the referee again, so all of a game's chance must come from the seed. Many games take
 * it from the clock or from an unseeded generator instead. As their classes are loaded, those calls are sent to Chance.
 */
public class Launcher {
    public static void main(String[] words) throws Throwable {
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true, "UTF-8"));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, "UTF-8"));
        File[] jars = new File("jars").listFiles();
        Arrays.sort(jars);
        URL[] addresses = new URL[jars.length];
        for (int i = 0; i < jars.length; i++) addresses[i] = jars[i].toURI().toURL();
        ClassLoader loader = new SeedingLoader(addresses);
        Thread.currentThread().setContextClassLoader(loader);
        Method main = loader.loadClass(words[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException error) {
            error.getCause().printStackTrace();
            System.exit(1);
        }
    }

    /** Stands in for the JDK's methods of the same names. */
    public static class Chance {
        private static long clock = Long.getLong("judge.seed");
        private static final Random source = new Random(new SplittableRandom(clock).nextLong());

        public static long currentTimeMillis() { return clock++; }
        public static long nanoTime() { return clock++ * 1_000_000; }
        public static double random() { return source.nextDouble(); }
        public static void shuffle(List<?> list) { Collections.shuffle(list, source); }
        public static Random newRandom() { return new Random(source.nextLong()); }
    }

    static class SeedingLoader extends URLClassLoader {
        SeedingLoader(URL[] jars) {
            super(jars, ClassLoader.getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals(Chance.class.getName())) return Chance.class;
            URL address = findResource(name.replace('.', '/') + ".class");
            boolean isLibrary = name.startsWith("com.google.") || name.startsWith("org.apache.");
            if (address == null || isLibrary) return super.findClass(name);
            try (InputStream file = address.openStream()) {
                byte[] code = new ClassPatch(file.readAllBytes()).patched();
                return defineClass(name, code, 0, code.length);
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
        }
    }

    /** Edits a class file, as chapter 4 of the JVM's specification describes it. No instruction changes its place. */
    static class ClassPatch {
        static final Set<String> REDIRECTED = Set.of(
            "java/lang/System.currentTimeMillis()J",
            "java/lang/System.nanoTime()J",
            "java/lang/Math.random()D",
            "java/util/Collections.shuffle(Ljava/util/List;)V");
        static final String NEW_RANDOM = "java/util/Random.<init>()V";
        static final int TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10, NAME_AND_TYPE = 12;
        // By a constant's tag, how many bytes follow the tag. A text then has as many more as those bytes say.
        static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        static final byte NEW = (byte) 0xbb, DUP = 0x59, INVOKE_SPECIAL = (byte) 0xb7, INVOKE_STATIC = (byte) 0xb8;
        static final int COUNT_AT = 8;

        final java.nio.ByteBuffer file;
        final int[] starts; // of each constant, just after its tag
        final ByteArrayOutputStream addedBytes = new ByteArrayOutputStream();
        final DataOutputStream added = new DataOutputStream(addedBytes);
        int count;
        int constantsEnd = COUNT_AT + 2;

        ClassPatch(byte[] code) {
            file = java.nio.ByteBuffer.wrap(code);
            count = file.getChar(COUNT_AT);
            starts = new int[count];
            for (int i = 1; i < count; i++) {
                int tag = code[constantsEnd];
                starts[i] = constantsEnd + 1;
                constantsEnd = starts[i] + SIZES[tag] + (tag == TEXT ? file.getChar(starts[i]) : 0);
                if (tag == LONG || tag == DOUBLE) i++;
            }
        }

        byte[] patched() throws IOException {
            int chance = add(CLASS, addText(Chance.class.getName()));
            for (int i = 1; i < starts.length; i++) {
                if (starts[i] == 0 || file.get(starts[i] - 1) != METHOD) continue;
                int owner = part(i, 0);
                int nameAndType = part(i, 1);
                String method = text(part(owner, 0)) + "." + text(part(nameAndType, 0)) + text(part(nameAndType, 1));
                if (REDIRECTED.contains(method)) file.putChar(starts[i], (char) chance);
                if (method.equals(NEW_RANDOM)) {
                    int maker = add(NAME_AND_TYPE, addText("newRandom"), addText("()Ljava/util/Random;"));
                    replaceConstruction(i, add(METHOD, chance, maker));
                }
            }
            file.putChar(COUNT_AT, (char) count);
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            whole.write(file.array(), 0, constantsEnd);
            addedBytes.writeTo(whole);
            whole.write(file.array(), constantsEnd, file.limit() - constantsEnd);
            return whole.toByteArray();
        }

        /** Turns the seven bytes of "new, dup, invokespecial" into "invokestatic" and four that do nothing. */
        void replaceConstruction(int constructor, int maker) {
            for (int at = constantsEnd; at + 7 <= file.limit(); at++) {
                if (file.get(at) == NEW && file.get(at + 3) == DUP && file.get(at + 4) == INVOKE_SPECIAL
                        && file.getChar(at + 5) == constructor) {
                    file.put(at, INVOKE_STATIC).putChar(at + 1, (char) maker).putInt(at + 3, 0);
                }
            }
        }

        int part(int constant, int which) {
            return file.getChar(starts[constant] + 2 * which);
        }

        String text(int constant) throws IOException {
            return new String(file.array(), starts[constant] + 2, part(constant, 0), "UTF-8");
        }

        int addText(String text) throws IOException {
            added.writeByte(TEXT);
            added.writeUTF(text);
            return count++;
        }

        int add(int tag, int... parts) throws IOException {
            added.writeByte(tag);
            for (int part : parts) added.writeShort(part);
            return count++;
        }
    }
}
