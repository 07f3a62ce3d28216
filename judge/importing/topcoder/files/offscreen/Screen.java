package offscreen;

import java.awt.Dimension;
import java.awt.GraphicsConfiguration;
import java.awt.Image;
import java.awt.Insets;
import java.awt.Toolkit;
import java.net.URL;

/** Stands in for java.awt.Toolkit, which testers ask about the screen. */
public class Screen {
    public static Screen getDefaultToolkit() {
        return new Screen();
    }

    public Dimension getScreenSize() {
        return new Dimension(1000, 750);
    }

    public Insets getScreenInsets(GraphicsConfiguration screen) {
        return new Insets(0, 0, 0, 0);
    }

    public int getScreenResolution() {
        return 96;
    }

    public Image getImage(URL file) {
        return Toolkit.getDefaultToolkit().getImage(file);
    }

    public void sync() {}
}
