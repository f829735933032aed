// Sliders and a dial. Python has computed a frame for every stop; this only paints them.

const SWEEP = 270; // degrees that the dial turns through
const PAUSE = 1500; // ms; key presses that come quicker than this count as one drag
const KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -1e9, End: 1e9 };
const SLIDER = `<span class="dw-label"></span>
  <div class="dw-grip" role="slider"><div class="dw-rail"><div class="dw-thumb"></div></div></div>
  <span class="dw-value"></span>`;
const ARC = `d="M 17.5 82.5 A 46 46 0 1 1 82.5 82.5" pathLength="1"`;
const DIAL = `<div class="dw-caption"><b class="dw-label"></b></div>
  <div class="dw-grip" role="slider">
    <svg viewBox="-4 -4 108 108" aria-hidden="true">
      <path class="dw-arc" ${ARC}/><path class="dw-arc dw-arc-filled" ${ARC}/>
      <circle class="dw-knob" cx="50" cy="50" r="36"/>
      <line class="dw-needle" x1="50" y1="27" x2="50" y2="17"/>
    </svg>
    <span class="dw-value"></span><span class="dw-end"></span><span class="dw-end"></span>
  </div>`;

// bqplot wants a typed array with a shape. Points are kept apart by NaN.
function series(numbers, start, end, apart) {
  let values = numbers.subarray(start, end);
  if (apart) {
    const spaced = new Float64Array(2 * values.length).fill(NaN);
    values.forEach((value, i) => (spaced[2 * i + 1] = value));
    values = spaced;
  }
  return Object.assign(values, { shape: [values.length], type: "float64" });
}

function nearest(distances) {
  return distances.reduce((best, d, i) => (d < (distances[best] ?? Infinity) ? i : best), -1);
}

// Call move(event) from a press until its release.
function drag(event, surface, move) {
  event.preventDefault();
  surface.setPointerCapture(event.pointerId);
  surface.addEventListener("pointermove", move);
  surface.addEventListener("lostpointercapture", () => surface.removeEventListener("pointermove", move), { once: true });
  move(event);
}

function render({ model, el }) {
  let packed, numbers, targets, painted;
  let dragName = "";
  let lastKey = -Infinity;
  const rows = new Map();
  const trackOf = (name) => packed.tracks.find((track) => track.name === name);
  const stopOf = (track) => track.keys.indexOf(model.get("stops")[track.name]);

  // Python makes one step in the history of all the moves that carry the same name.
  function begin({ type, timeStamp }) {
    const key = type === "keydown";
    if (!key || timeStamp - lastKey > PAUSE) dragName = String(Math.random());
    lastKey = key ? timeStamp : -Infinity;
  }

  function moveTo(track, stop) {
    const key = track.keys[Math.max(0, Math.min(stop, track.keys.length - 1))];
    if (track.state || key === model.get("stops")[track.name]) return;
    // Any code that is on show may be for the old stop, until Python has caught up.
    document.querySelectorAll(".dw-code").forEach((code) => code.setAttribute("data-outdated", ""));
    model.set("drag", dragName);
    model.set("stops", { ...model.get("stops"), [track.name]: key });
    model.save_changes();
  }

  // The stop under the pointer: along the rail, or round the dial.
  function pointedAt(track, grip, { clientX, clientY }) {
    const box = grip.querySelector(".dw-rail, svg").getBoundingClientRect();
    if (!track.turns) return Math.round(((clientX - box.left) / box.width) * (track.keys.length - 1));
    const angle = Math.atan2(clientX - box.left - box.width / 2, box.top + box.height / 2 - clientY);
    const turn = (angle * 180) / Math.PI / SWEEP + 0.5;
    return nearest(track.turns.map((t) => Math.abs(t - turn)));
  }

  function makeRow({ name, turns }) {
    const row = document.createElement("div");
    row.className = turns ? "dw-dial" : "dw-slider";
    row.innerHTML = turns ? DIAL : SLIDER;
    const grip = row.querySelector(".dw-grip");
    grip.addEventListener("pointerdown", (event) => {
      grip.focus({ preventScroll: true });
      begin(event);
      drag(event, grip, (e) => moveTo(trackOf(name), pointedAt(trackOf(name), grip, e)));
    });
    grip.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS)) return;
      event.preventDefault();
      event.stopPropagation(); // or the notebook moves to the next cell
      begin(event);
      moveTo(trackOf(name), stopOf(trackOf(name)) + KEYS[event.key]);
    });
    grip.addEventListener("blur", () => (lastKey = -Infinity));
    el.append(row);
    return row;
  }

  function showRow(track, stop) {
    if (!rows.has(track.name)) rows.set(track.name, makeRow(track));
    const row = rows.get(track.name);
    const last = track.keys.length - 1;
    row.hidden = track.state === "hidden";
    row.style.setProperty("--at", track.turns ? track.turns[stop] : stop / Math.max(last, 1));
    row.querySelector(".dw-label").textContent = track.label;
    row.querySelector(".dw-value").textContent = track.texts[stop];
    row.querySelectorAll(".dw-end").forEach((end, i) => (end.textContent = track.ends[i]));
    const [min, max, now] = [0, last, stop].map((i) => Number(track.keys[i]));
    const numeric = Number.isFinite(min + max);
    const grip = row.querySelector(".dw-grip");
    grip.tabIndex = track.state ? -1 : 0;
    Object.assign(grip, {
      ariaLabel: track.role,
      ariaValueMin: numeric ? min : 0,
      ariaValueMax: numeric ? max : last,
      ariaValueNow: numeric ? now : stop,
      ariaValueText: track.texts[stop],
      ariaDisabled: Boolean(track.state),
    });
  }

  function paint() {
    if (packed !== model.get("packed")) return; // a new one is being loaded
    const at = packed.tracks.map(stopOf);
    if (at.includes(-1)) return;
    packed.tracks.forEach((track, i) => showRow(track, at[i]));
    el.toggleAttribute("data-waiting", at.length > 0 && !(at.join() in packed.frames));
    const keys = at.reduce((keys, stop) => keys.flatMap((key) => [[...key, "*"], [...key, stop]]), [[]]);
    for (const [slot, ...content] of keys.flatMap((key) => packed.frames[key.join()] ?? [])) {
      if (painted[slot] === content.join()) continue;
      painted[slot] = content.join();
      const [x0, x1, y0, y1, apart] = content;
      // set_state changes the browser's copy alone, and sends nothing to the kernel.
      if (content.length === 1) targets[slot].set_state({ value: packed.texts[content[0]] });
      else targets[slot].set_state({ x: series(numbers, x0, x1, apart), y: series(numbers, y0, y1, apart) });
    }
  }

  async function load() {
    const next = model.get("packed");
    const ids = model.get("targets").map((reference) => reference.replace("IPY_MODEL_", ""));
    const found = await Promise.all(ids.map((id) => model.widget_manager.get_model(id))).catch(() => null);
    if (!found || next !== model.get("packed") || !next.tracks) return; // overtaken by newer frames
    const { buffer, byteOffset, byteLength } = next.numbers;
    [packed, targets, painted] = [next, found, []];
    numbers = new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength));
    for (const [name, row] of rows) {
      if (!trackOf(name)) rows.delete(name), row.remove();
    }
    paint();
  }

  // Dragging on a chart moves the track that has a handle on it.
  function onChart(event) {
    const panel = event.target.closest?.(".dw-panel");
    const plot = panel?.querySelector(".plotarea_background");
    if (!plot || event.button || event.pointerType === "touch" || !event.target.closest(".bqplot")) return;
    if (panel.closest(".dw-widget") !== el.closest(".dw-widget")) return;
    for (const { name, handles } of packed?.tracks ?? []) {
      const own = Object.keys(handles).find((key) => panel.classList.contains(`dw-${key}`));
      if (!own) continue;
      rows.get(name).querySelector(".dw-grip").focus({ preventScroll: true });
      begin(event);
      drag(event, panel, ({ clientX, clientY }) => {
        const box = plot.getBoundingClientRect();
        const [xs, ys] = trackOf(name).handles[own];
        const [x, y] = [(clientX - box.left) / box.width, (box.bottom - clientY) / box.height];
        const away = xs.map((_, i) => (ys?.[i] === null ? NaN : Math.hypot(xs[i] - x, ys ? ys[i] - y : 0)));
        moveTo(trackOf(name), nearest(away));
      });
    }
  }

  const reload = () => queueMicrotask(load);
  document.addEventListener("pointerdown", onChart, true);
  model.on("change:packed", reload);
  model.on("change:targets", reload);
  model.on("change:stops", paint);
  load();
  return () => {
    document.removeEventListener("pointerdown", onChart, true);
    model.off("change:packed", reload);
    model.off("change:targets", reload);
    model.off("change:stops", paint);
  };
}

export default { render };
