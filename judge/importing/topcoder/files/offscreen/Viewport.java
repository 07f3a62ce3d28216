package offscreen;

import java.awt.LayoutManager;
import javax.swing.JPanel;

/** Stands in for JPanel, and tells the camera whenever the tester wants its picture painted again. */
public class Viewport extends JPanel {
    public Viewport() {}

    public Viewport(LayoutManager layout) {
        super(layout);
    }

    @Override
    public void repaint() {
        Camera.noteChange();
    }

    @Override
    public void paintImmediately(int x, int y, int width, int height) {
        Camera.noteChange();
    }
}
