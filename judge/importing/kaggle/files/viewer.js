// Shows a match in Kaggle's own viewer, which is viewer.html. judge's controls drive it, and its own are hidden.
// The first frame has the `environment` and the first `step`. Each later one has the `changes` to the step before.

const USUAL_WINDOW = [960, 720];
const TABLE_WINDOW = [720, 260];
const WINDOWS = { rps: TABLE_WINDOW, mab: TABLE_WINDOW, kaggriculture_beginner: [960, 780] };
const ONE_STEP_AHEAD = ["rps", "mab"]; // these viewers draw the step after the one given, and so nothing for the last
const SEAT_COLORS = { connectx: ["#00c8d0", "#a9adb8"] }; // for a game whose viewer does not name the seats
const FASTEST_FRAME_MS = 150;
const SLOWEST_FRAME_MS = 700;
const RETRY_MS = 50;
const MATCH_MS = 60_000;

/** A change is a list that holds the new value, or an object with a change for some of the old value's keys. */
function changed(old, change) {
  if (Array.isArray(change)) return change[0];
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, inner] of Object.entries(change)) copy[key] = changed(copy[key], inner);
  return copy;
}

/** Whether a state is that of a seat which the watcher may not see. It must not be given the secrets of seat 0 as its own. */
const isHidden = (state) => state.action === null && !Object.keys(state.observation).length;

/** For each frame, a state for each seat. What a seat's observation shares with that of seat 0 is stored only there. */
function stepsOf(frames) {
  let step = frames[0].step;
  return frames.map((frame) => {
    step = changed(step, frame.changes ?? {});
    return step.map((state) => isHidden(state) ? state : { ...state, observation: { ...step[0].observation, ...state.observation } });
  });
}

/** Kaggle's viewers put names into markup as they are. So the characters of markup become others that look alike. */
const asPlainText = (name) => name.replace(/[<>&"']/g, (sign) => ({ "<": "‹", ">": "›", "&": "＆", '"': "”", "'": "’" })[sign]);

function environmentOf({ frames, names }) {
  const steps = stepsOf(frames);
  const rewards = steps.at(-1).map((state) => state.reward);
  const statuses = steps.at(-1).map((state) => state.status);
  // The viewers announce a result at their last step, so a match that goes on gets one more, which is never shown.
  if (statuses.includes("ACTIVE")) steps.push(steps.at(-1));
  const { environment } = frames[0];
  return { ...environment, info: { ...environment.info, TeamNames: names.map(asPlainText) }, steps, rewards, statuses };
}

export function mount(root, replay, { element, openPage }) {
  const { frames, names } = replay;
  const caption = (index) => frames[index]?.caption?.replace(/\{(\d+)\}/g, (whole, seat) => names[seat] ?? whole);
  if (!frames[0]?.step) return { show() {}, caption };
  const game = frames[0].environment.name;
  const environment = environmentOf(replay);
  let step = 0;
  let timer;
  const tell = () => page.post({ step, playing: false, parentHandlesUi: true });
  const page = openPage(root, {
    size: WINDOWS[game] ?? USUAL_WINDOW,
    globals: { kaggle: { environment } },
    // It starts to play by itself, and listens only a moment after it has loaded. So it is told until it has stopped.
    onLoad: () => (timer = setInterval(() => (root.isConnected ? tell() : clearInterval(timer)), RETRY_MS)),
    onMessage(message) {
      if (message?.playing === false) clearInterval(timer);
      if (typeof message?.step === "number" && message.step !== step) tell();
    },
  });
  const frameMs = Math.max(FASTEST_FRAME_MS, Math.min(MATCH_MS / frames.length, SLOWEST_FRAME_MS));
  return {
    namesSeats: !SEAT_COLORS[game],
    swatch: (seat) => Object.assign(element("span"), { style: `border-radius: 50%; background: ${SEAT_COLORS[game]?.[seat]}` }),
    caption,
    durationMs: () => frameMs,
    show(index) {
      step = ONE_STEP_AHEAD.includes(game) ? (index || environment.steps.length) - 1 : index;
      tell();
    },
  };
}
