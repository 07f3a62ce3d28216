package offscreen;

import java.awt.BorderLayout;
import java.awt.Component;
import java.awt.Container;
import java.awt.Image;
import java.awt.event.WindowListener;

/** Stands in for JFrame. It is a panel, which needs no display, and is its own content pane. */
public class NoWindow extends Viewport {
    private Container content = this;

    public NoWindow() {
        super(new BorderLayout());
    }

    public NoWindow(String title) {
        this();
    }

    @Override
    public void setVisible(boolean isVisible) {
        if (isVisible) {
            Camera.pointAt(this);
        }
    }

    public Container getContentPane() {
        return content;
    }

    public void setContentPane(Container pane) {
        removeAll();
        add(pane);
        content = pane;
    }

    public void pack() {
        setSize(getPreferredSize());
    }

    public void addWindowListener(WindowListener listener) {}

    public void dispose() {}

    public void setAlwaysOnTop(boolean isOnTop) {}

    public void setDefaultCloseOperation(int operation) {}

    public void setExtendedState(int state) {}

    public void setIconImage(Image icon) {}

    public void setLocationRelativeTo(Component other) {}

    public void setResizable(boolean isResizable) {}

    public void setTitle(String title) {}

    public void toFront() {}
}
