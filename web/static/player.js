// Plays any game's replay. The game's own viewer draws the frames; docs/games.md has its contract.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];

/** An element. Strings among the children become text, never markup. */
export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Mounts a viewer in `stage`, and returns what it takes to move through the frames. */
export function mountViewer(stage, viewer, replay) {
  const probe = element("span");
  probe.hidden = true;
  stage.append(probe);
  const color = (variable) => {
    probe.style.color = `var(${variable})`;
    return getComputedStyle(probe).color;
  };
  const view = viewer.mount(stage, replay, { element, color });
  return { view, last: replay.frames.length - 1, lasts: (index) => view.durationMs?.(index) ?? viewer.frameMs ?? 400 };
}

/** Calls `step(index, tweenMs)` as time passes, until `stop()` or the last frame. */
export function run({ last, lasts }, from, speed, step, onEnd) {
  let index = from, due = performance.now() + lasts(from) / speed(), request;
  const tick = (now) => {
    const before = index;
    due = Math.max(due, now - 250); // a tab that was hidden carries on where it was
    while (index < last && now >= due) due += lasts(++index) / speed();
    if (index !== before) step(index, index === before + 1 ? lasts(index) / speed() : 0);
    if (index < last) request = requestAnimationFrame(tick);
    else onEnd();
  };
  request = requestAnimationFrame(tick);
  return () => cancelAnimationFrame(request);
}

function button(label, title, action) {
  const node = element("button", "", label);
  node.type = "button";
  if (title) node.ariaLabel = node.title = title;
  node.addEventListener("click", action);
  return node;
}

function privateText(replay, index) {
  const lines = Object.entries(replay.reports ?? {}).flatMap(([seat, report]) => {
    const move = replay.answered[index][seat];
    const [cpu, wall] = report.times_ms[move - 1] ?? [];
    const isNew = move !== replay.answered[index - 1]?.[seat];
    const fault = isNew && report.faults.find((each) => each.move === move);
    const parts = [cpu !== undefined && `${cpu} ms CPU, ${wall} ms wall`, report.notes[move], fault?.detail].filter(Boolean);
    return parts.length ? [`${replay.names[seat]}, move ${move}: ${parts.join(" · ")}`] : [];
  });
  return lines.join("\n");
}

function start(root, viewer, replay) {
  const stage = element("div", "player-stage");
  root.classList.add("player");
  root.replaceChildren(stage);
  const screen = mountViewer(stage, viewer, replay);
  const { view, last } = screen;
  const caption = element("p", "player-caption");
  const position = element("span", "player-position");
  const secrets = element("pre", "player-private");
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: last, value: 0, ariaLabel: "Position" });
  const speed = element("select", "", ...SPEEDS.map((each) => new Option(`${each}×`, each, each === 1, each === 1)));
  speed.ariaLabel = "Speed";
  const marks = (view.marks ?? []).map(({ index, label }) => ({ index, node: button(label, "", () => seek(index)) }));
  let at = 0, stop;

  function show(index, tweenMs = 0) {
    slider.value = at = Math.max(0, Math.min(index, last));
    view.show(at, tweenMs);
    slider.ariaValueText = caption.textContent = view.caption?.(at) ?? "";
    position.textContent = `${at} / ${last}`;
    secrets.textContent = privateText(replay, at);
    const current = marks.findLast((mark) => mark.index <= at);
    for (const mark of marks) mark.node.ariaCurrent = String(mark === current);
  }

  function pause() {
    stop?.();
    stop = undefined;
    toggle.textContent = "Play";
    caption.ariaLive = "polite";
  }

  function play() {
    if (at === last) show(0);
    toggle.textContent = "Pause";
    caption.ariaLive = "off"; // too fast to be read aloud
    stop = run(screen, at, () => Number(speed.value), show, pause);
  }

  function seek(index) {
    pause();
    show(index, index === at + 1 ? 300 : 0);
  }

  const toggle = button("Play", "", () => (stop ? pause() : play()));
  toggle.className = "primary";
  const steps = [button("‹", "Step back", () => seek(at - 1)), button("›", "Step forward", () => seek(at + 1))];
  const controls = element("div", "player-controls", toggle, ...steps, slider, position, speed);
  root.append(caption, controls, element("div", "player-marks", ...marks.map((mark) => mark.node)), secrets);
  slider.addEventListener("input", () => seek(Number(slider.value)));
  document.addEventListener("keydown", (event) => {
    if (event.target.closest("input, select, textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowLeft") seek(at - 1);
    else if (event.key === "ArrowRight") seek(at + 1);
    else if (event.key === " " && !event.target.closest("button, a, summary")) toggle.click();
    else return;
    event.preventDefault();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show(at));
  addEventListener("resize", () => show(at));
  pause();
  show(viewer.opensAtEnd ? last : 0);
}

async function fetchJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("Content-Type") !== "application/gzip") return response.json();
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json(); // in an archive
}

for (const root of document.querySelectorAll("[data-player]")) {
  const inline = root.querySelector("script");
  Promise.all([import(root.dataset.viewer), inline ? JSON.parse(inline.textContent) : fetchJson(root.dataset.replay)])
    .then(([viewer, replay]) => (replay.unplayable ? root.replaceChildren(element("p", "notice warn", replay.unplayable)) : start(root, viewer, replay)))
    .catch((error) => {
      root.replaceChildren(`The replay could not be shown: ${error.message}.`);
      throw error;
    });
}
