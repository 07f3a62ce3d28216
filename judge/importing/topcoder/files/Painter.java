import java.awt.EventQueue;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import offscreen.Camera;

/**
 * Runs a Topcoder tester on a bot's recorded answers, and saves what it paints. The score is not read.
 *
 * <p>Its arguments are the most pictures to save, and then those of Launcher.
 */
public class Painter {
    /** Plays the bot: prints its answers, and reads all that the tester sends. */
    private static final String ANSWERS = "cat \"$1\" &\nexec cat >/dev/null\n";

    public static void main(String[] words) throws Throwable {
        System.setProperty("java.awt.headless", "true");
        Files.writeString(Path.of("judge-answers.sh"), ANSWERS);
        Camera.switchOn(Integer.parseInt(words[0]));
        Runtime.getRuntime().addShutdownHook(new Thread(Camera::save));
        try {
            Launcher.start(new OffscreenLoader(), List.of(words).subList(1, words.length));
            EventQueue.invokeAndWait(() -> {}); // some testers open their window in the background
        } finally {
            Camera.save();
            System.exit(0); // a tester with a window stays until that is closed
        }
    }

    /**
     * Loads the tester's classes with stand-ins for those that need a display. The jar is not changed.
     *
     * <p>Each stand-in's name is as long as the one that it replaces, so a class file keeps its layout.
     */
    private static class OffscreenLoader extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) {
                    return loaded;
                }
                URL file = getResource(name.replace('.', '/') + ".class");
                if (file == null || !file.getProtocol().equals("jar")) {
                    return super.loadClass(name, resolve);
                }
                try (InputStream stream = file.openStream()) {
                    byte[] code = new String(stream.readAllBytes(), StandardCharsets.ISO_8859_1)
                            .replace("javax/swing/JFrame", "offscreen/NoWindow")
                            .replace("javax/swing/JPanel", "offscreen/Viewport")
                            .replace("java/awt/Toolkit", "offscreen/Screen")
                            .getBytes(StandardCharsets.ISO_8859_1);
                    return defineClass(name, code, 0, code.length);
                } catch (IOException error) {
                    throw new ClassNotFoundException(name, error);
                }
            }
        }
    }
}
