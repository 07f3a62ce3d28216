package offscreen;

import java.awt.Component;
import java.awt.Container;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;
import javax.swing.RepaintManager;

/** Takes pictures of the tester's window at even steps, and one at the end. */
public class Camera {
    private static final int LEAST_PIXELS = 100;
    private static final int USUAL_PIXELS = 700;
    private static final int MOST_PIXELS = 2000;

    private static final List<byte[]> earlier = new ArrayList<>();
    private static int mostEarlier;
    private static long changes;
    private static long step = 1;
    private static volatile NoWindow window;
    private static boolean isPainting;
    private static boolean hasSaved;

    public static void switchOn(int mostPictures) {
        mostEarlier = mostPictures - 1;
        ImageIO.setUseCache(false);
        RepaintManager.currentManager(null).setDoubleBufferingEnabled(false);
        // Java cannot load these parts while it shuts down, which is when a tester that exits is painted.
        BufferedImage image = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
        image.createGraphics().dispose();
        encoded(image);
    }

    static void pointAt(NoWindow shown) {
        window = shown;
    }

    /** The number of changes is not known ahead. So when there are too many pictures, every second is dropped. */
    static synchronized void noteChange() {
        if (window == null || mostEarlier == 0 || isPainting || hasSaved || changes++ % step != 0) {
            return;
        }
        earlier.add(picture());
        if (earlier.size() > mostEarlier) {
            for (int index = 1; index < earlier.size(); index++) {
                earlier.remove(index);
            }
            step *= 2;
        }
    }

    public static synchronized void save() {
        if (window == null || hasSaved) {
            return;
        }
        hasSaved = true;
        earlier.add(picture());
        try {
            for (int index = 0; index < earlier.size(); index++) {
                Files.write(Path.of("picture-" + index + ".png"), earlier.get(index));
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static byte[] picture() {
        isPainting = true;
        window.setSize(fitted(window.getWidth()), fitted(window.getHeight()));
        BufferedImage image = new BufferedImage(window.getWidth(), window.getHeight(), BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        try {
            layOut(window);
            window.paint(graphics);
        } catch (RuntimeException error) { // as in a real window, what was painted until then stays
            error.printStackTrace();
        } finally {
            graphics.dispose();
            isPainting = false;
        }
        return encoded(image);
    }

    private static int fitted(int pixels) {
        return pixels < LEAST_PIXELS ? USUAL_PIXELS : Math.min(pixels, MOST_PIXELS);
    }

    private static void layOut(Component part) {
        part.doLayout();
        if (part instanceof Container) {
            for (Component child : ((Container) part).getComponents()) {
                layOut(child);
            }
        }
    }

    private static byte[] encoded(BufferedImage image) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            ImageIO.write(image, "png", bytes);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return bytes.toByteArray();
    }
}
