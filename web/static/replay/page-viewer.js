// For a game with a viewer.html and no viewer.js. The page finds the match in `window.replay`, and is sent each frame's index.

export function mount(root, replay, { openPage }) {
  const page = openPage(root, { globals: { replay } });
  return {
    show: (index, tweenMs) => page.post({ index, tweenMs }),
    caption: (index) => replay.frames[index]?.caption?.replace?.(/\{(\d+)\}/g, (whole, seat) => replay.names[seat] ?? whole),
  };
}
