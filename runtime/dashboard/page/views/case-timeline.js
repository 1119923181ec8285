// A case's timeline, with a lane for each host. Evidence that would overlap is one mark, so the number of elements
// depends on the width and not on the case.

const MARK_PX = 28;
const LABEL_PX = 70;
const TICK_PX = 90;
const DIGIT_PX = 7;
const DRAG_PX = 4;
const NARROWEST_MS = 100;
const ZOOM_STEP = 2;
const PAN_STEP = 0.15;
const SAVE_AFTER_MS = 150;
const DAY_MS = 1440 * MINUTE_MS;
const TICK_STEPS_MS = [
  10, 20, 50, 100, 200, 500,
  ...[1, 2, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * MINUTE_MS),
];

let model;
let lanes = [];
// selected is the set of selected pieces, unless all are.
let selected;
// fitted is the range of the records, and widest adds that of the files, which may have been changed long after.
let fitted;
let widest;
// zoomed is the range that the reader chose, if any. Without one the view follows the case.
let zoomed;
let savedZoom;
let saving;
// cursor is the id of a piece in the mark that the keyboard is on.
let cursor;

const range = () => zoomed ?? fitted;
const spanOf = ({ from, to }) => to - from;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const hasCursor = (mark) => mark.pieces.some(({ id }) => id === cursor);

function rangeAround(pieces) {
  const [from, to] = [pieces[0]?.at ?? 0, pieces.at(-1)?.at ?? 0];
  const margin = Math.max((to - from) * 0.08, 1000);
  return { from: from - margin, to: to + margin };
}

// marksOf groups a whole lane, so that panning does not regroup it.
function marksOf([lane, pieces], reach) {
  const marks = [];
  for (const piece of pieces) {
    const last = marks.at(-1);
    if (last && piece.at - last.at < reach) last.pieces.push(piece);
    else marks.push({ lane, at: piece.at, pieces: [piece] });
  }
  return marks;
}

const reachNow = () => (spanOf(range()) * MARK_PX) / $("plot").clientWidth;
const choiceOf = ({ lane, at, pieces }) => ["mark", `${at}_${pieces.at(-1).at}`, lane];
const brief = (n) => (n < 1000 ? String(n) : `${Math.floor(n / 1000)}k`);

function drawMark(node, mark, left, room) {
  const { pieces, lane } = mark;
  const { level, title } = pieces.reduce(openCase.graver);
  const more = pieces.length > 1 ? `, and ${count(pieces.length - 1)} more` : "";
  const isSelected = selected !== undefined && pieces.some((piece) => selected.has(piece));
  Object.assign(node, {
    mark,
    id: `mark-${pieces[0].id}`,
    role: "option",
    title: visible(`${lane}, ${utcRange(mark.at, pieces.at(-1).at)}: ${title}${more}`),
    className: `mark ${openCase.levelClass(level)}`,
    ariaSelected: isSelected,
  });
  node.classList.toggle("faded", selected !== undefined && !isSelected);
  node.classList.toggle("cursor", hasCursor(mark));
  node.style.left = `${left}px`;
  node.style.setProperty("--room", `${room}px`);
  const parts = [["b", pieces.length > 1 ? brief(pieces.length) : ""], ["span", room >= LABEL_PX ? title : ""]];
  reconcile(node, parts, ([tag, text]) => el(tag, "", text));
}

function drawTicks(width) {
  const { from, to } = range();
  const least = ((to - from) * TICK_PX) / width;
  const step = TICK_STEPS_MS.find((ms) => ms >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS;
  const labelOf = (time) => {
    const [date, hour] = new Date(time).toISOString().split(/[TZ]/);
    if (time % DAY_MS === 0) return date;
    if (step < 1000) return hour;
    return hour.slice(0, step < MINUTE_MS ? "00:00:00".length : "00:00".length);
  };
  const first = Math.ceil(from / step) * step;
  const times = Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, i) => first + i * step);
  $("ticks").replaceChildren(...times.map((time) => {
    const [left, label] = [((time - from) / (to - from)) * width, labelOf(time)];
    const tick = el("span", "", left + label.length * DIGIT_PX > width ? "" : label);
    tick.style.left = `${left}px`;
    return tick;
  }));
}

function drawNote(drawn) {
  const timed = lanes.reduce((n, [, pieces]) => n + pieces.length, 0);
  say("timeline-note", [
    timed > drawn && `${plural(timed - drawn, "piece")} outside this view`,
    model.pieces.length > timed && `${plural(model.pieces.length - timed, "piece")} with no time`,
    model.otherHosts > 0 && `${plural(model.otherHosts, "more host")} in one lane; those named have the gravest`,
  ].filter(Boolean).join(" · "));
}

function draw() {
  const width = $("plot").clientWidth;
  if (!model || !width) return;
  const { from, to } = range();
  const reach = reachNow();
  const leftOf = (mark) => ((mark.at - from) / (to - from)) * width;
  const rows = reconcile($("lanes"), lanes, () => el("div", "lane"), ([name]) => name);
  let drawn = 0;
  for (const [i, lane] of lanes.entries()) {
    const marks = marksOf(lane, reach).filter(({ at, pieces }) => pieces.at(-1).at >= from && at <= to);
    const nodes = reconcile(rows[i], marks, () => el("div", ""), ({ pieces }) => pieces[0].id);
    for (const [j, mark] of marks.entries()) {
      const end = marks[j + 1] ? leftOf(marks[j + 1]) : width;
      drawMark(nodes[j], mark, leftOf(mark), end - leftOf(mark) - MARK_PX - DRAG_PX);
      drawn += mark.pieces.length;
    }
  }
  $("timeline").setAttribute("aria-activedescendant", $("lanes").querySelector(".cursor")?.id ?? "");
  say("timeline-range", lanes.length ? utcRange(from, to) : "no evidence has a time");
  if (lanes.length) drawTicks(width);
  else $("ticks").replaceChildren();
  drawNote(drawn);
}

// view shows a range, or with none follows the case. The place hears of it once the movement rests.
function view(chosen) {
  zoomed = chosen;
  draw();
  clearTimeout(saving);
  const id = model.case_id;
  saving = setTimeout(() => {
    if (place.get("case") !== id) return;
    savedZoom = zoomed ? `${Math.round(zoomed.from)}_${Math.round(zoomed.to)}` : "";
    place.set({ zoom: savedZoom }, place.tab(), { replace: true });
  }, SAVE_AFTER_MS);
}

// moveTo keeps the middle of the view within the case.
function moveTo(from, span) {
  const start = clamp(from, widest.from - span / 2, widest.to - span / 2);
  view({ from: start, to: start + span });
}

// zoom keeps in place the time that is a fraction of the way across. It returns false if it is at its limit.
function zoom(factor, fraction = 0.5) {
  const before = spanOf(range());
  const span = clamp(before / factor, NARROWEST_MS, spanOf(widest));
  if (Math.abs(span - before) < 1) return false;
  if (span === spanOf(widest)) view(span === spanOf(fitted) ? undefined : widest);
  else moveTo(range().from + (before - span) * fraction, span);
  return true;
}

const pan = (fraction) => moveTo(range().from + spanOf(range()) * fraction, spanOf(range()));

// zoomOnCursor zooms on the keyboard's mark, or else on the evidence nearest the middle, never on an empty stretch.
function zoomOnCursor(factor) {
  const { from, to } = range();
  const inView = model.pieces.filter(({ at }) => at >= from && at <= to);
  const distance = ({ at }) => Math.abs(at - (from + to) / 2);
  const nearest = inView.reduce((best, piece) => (distance(piece) < distance(best) ? piece : best), inView[0]);
  const anchor = inView.find(({ id }) => id === cursor) ?? nearest;
  zoom(factor, anchor ? (anchor.at - from) / (to - from) : 0.5);
}

function marksInOrder() {
  const reach = reachNow();
  return lanes.flatMap((lane) => marksOf(lane, reach)).sort((a, b) => a.at - b.at);
}

function step(direction) {
  const marks = marksInOrder();
  const { from, to } = range();
  const current = marks.findIndex(hasCursor);
  const next = current < 0 ? marks.find(({ at }) => at >= from) : marks[current + direction];
  if (!next) return;
  cursor = next.pieces[0].id;
  if (next.at < from || next.at > to) moveTo(next.at - (to - from) / 2, to - from);
  else draw();
}

function choose(mark) {
  if (!mark) return;
  cursor = mark.pieces[0].id;
  openCase.select(...choiceOf(mark));
}

const KEYS = new Map(Object.entries({
  "+": () => zoomOnCursor(ZOOM_STEP),
  "=": () => zoomOnCursor(ZOOM_STEP),
  "-": () => zoomOnCursor(1 / ZOOM_STEP),
  Home: () => view(undefined),
  ArrowLeft: () => pan(-PAN_STEP),
  ArrowRight: () => pan(PAN_STEP),
  ArrowUp: () => step(-1),
  ArrowDown: () => step(1),
  Enter: () => choose(marksInOrder().find(hasCursor)),
}));

$("timeline").onkeydown = (event) => {
  if (!KEYS.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS.get(event.key)();
};
$("timeline-in").onclick = KEYS.get("+");
$("timeline-out").onclick = KEYS.get("-");
$("timeline-fit").onclick = KEYS.get("Home");

// Once all is in view, the wheel scrolls the page again.
$("plot").addEventListener("wheel", (event) => {
  const PIXELS_TO_DOUBLE = 200;
  const { left, width } = $("plot").getBoundingClientRect();
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan(event.deltaX / width);
    event.preventDefault();
  } else if (zoomed || event.deltaY < 0) {
    if (zoom(2 ** (-event.deltaY / PIXELS_TO_DOUBLE), (event.clientX - left) / width)) event.preventDefault();
  }
}, { passive: false });

// press is the pointer's, from down to up. It holds its mark, which a live change may redraw in between.
let press;
$("plot").onpointerdown = (event) => {
  if (event.button !== 0) return;
  press = { x: event.clientX, range: range(), mark: event.target.closest(".mark")?.mark };
  $("plot").setPointerCapture(event.pointerId);
};
$("plot").onpointermove = (event) => {
  if (!press) return;
  const moved = event.clientX - press.x;
  press.isDrag ||= Math.abs(moved) > DRAG_PX;
  const span = spanOf(press.range);
  if (press.isDrag) moveTo(press.range.from - (moved / $("plot").clientWidth) * span, span);
};
$("plot").onpointerup = () => {
  if (press && !press.isDrag) choose(press.mark);
  press = undefined;
};
$("plot").onpointercancel = () => (press = undefined);
new ResizeObserver(() => requestAnimationFrame(draw)).observe($("plot"));

function readZoom() {
  savedZoom = place.get("zoom");
  const [from, to] = savedZoom.match(/^(-?\d{1,15})_(-?\d{1,15})$/)?.slice(1).map(Number) ?? [];
  zoomed = to - from >= NARROWEST_MS / 2 ? { from, to } : undefined;
}

openCase.onChange((changed, { pieces, isAll }) => {
  if (changed.case_id !== model?.case_id || place.get("zoom") !== savedZoom) readZoom();
  model = changed;
  selected = isAll ? undefined : new Set(pieces);
  const timed = model.pieces.filter(({ at }) => !Number.isNaN(at));
  const records = timed.filter(({ kind }) => kind === "record");
  widest = rangeAround(timed);
  fitted = rangeAround(records.length ? records : timed);
  const isShared = ([name, [piece]]) => Number(name !== piece.host);
  lanes = [...Map.groupBy(timed, ({ lane }) => lane)].sort((a, b) => isShared(a) - isShared(b));
  reconcile($("lane-names"), lanes.map(([name]) => name), (name) =>
    Object.assign(el("div", "", name), { title: visible(name) }));
  draw();
});
