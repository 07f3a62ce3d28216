// For a game with no viewer of its own: each frame as text.

export function mount(root, replay, { element }) {
  const screen = element("pre", "plain-viewer");
  root.append(screen);
  return {
    show(index) {
      const frame = replay.frames[index] ?? "";
      screen.textContent = typeof frame === "string" ? frame : JSON.stringify(frame, null, 2);
    },
  };
}
