// Shows a match in the SDK's own viewer, which viewer.html starts. A frame's `view` is what the referee sent for it.

const WINDOW = [960, 540];
const USUAL_FRAME_MS = 1000;

/** A view is a line such as "KEY_FRAME 3", and then JSON. It names its duration only if that has changed. */
function durationIn(view) {
  try {
    const data = JSON.parse(view.slice(view.indexOf("\n")));
    return (data.frame ?? data).duration;
  } catch {
    return undefined;
  }
}

export function mount(root, { frames, names }, { openPage }) {
  const views = [];
  const places = []; // for each frame, its place among the views. A frame without a view keeps the one before
  const durations = [];
  for (const { view } of frames) {
    if (view) views.push(view);
    places.push(Math.max(views.length - 1, 0));
    durations.push((view && durationIn(view)) || (durations.at(-1) ?? USUAL_FRAME_MS));
  }
  const page = views.length ? openPage(root, { size: WINDOW, globals: { match: { views, names } } }) : undefined;
  return {
    namesSeats: Boolean(page),
    show: (index, tweenMs) => page?.post({ view: places[index], tweenMs }),
    durationMs: (index) => durations[index],
    caption: (index) => frames[index]?.caption?.replace(/\{(\d+)\}/g, (whole, seat) => names[seat] ?? whole),
  };
}
