// The Activity tab's totals and chart.

const MIN_BARS = 30;
const MAX_BARS = 72;
const MINUTES_IN = { minute: 1, hour: 60, day: 1440, month: 30 * 1440, year: 365 * 1440 };
const STEPS = Object.entries({
  minute: [1, 2, 5, 10, 30], hour: [1, 3, 6, 12], day: [1, 2, 7], month: [1, 3], year: [1, 5],
}).flatMap(([unit, sizes]) => sizes.map((size) => ({ unit, size })));
const TONES = ["ok", "waited", "denied", "failed"];

// edge returns the start of the nth bar from the one that holds time. It goes by the local calendar, in which a day
// may have 23 or 25 hours.
function edge(time, { unit, size }, n) {
  const date = new Date(time);
  const [year, month, monthDay] = [date.getFullYear(), date.getMonth(), date.getDate()];
  const stepped = (value) => value - (value % size) + n * size;
  if (unit === "year") return +new Date(stepped(year), 0);
  if (unit === "month") return +new Date(year, stepped(month));
  if (unit === "day") return +new Date(year, month, monthDay + n * size);
  if (unit === "hour" && size > 1) return +new Date(year, month, monthDay, stepped(date.getHours()));
  const width = size * MINUTES_IN[unit] * MINUTE_MS;
  return time - ((time - date.getTimezoneOffset() * MINUTE_MS) % width) + n * width;
}

// layOut chooses the bars for the chosen period, or else for all the time since first.
function layOut(first = Infinity) {
  const { since = Math.min(first, Date.now() - (MIN_BARS - 1) * MINUTE_MS), until = Date.now() + 1 } = chosenPeriod();
  const minutes = (until - since) / MINUTE_MS;
  const step = STEPS.find(({ unit, size }) => minutes / (size * MINUTES_IN[unit]) < MAX_BARS) ?? STEPS.at(-1);
  const edges = [edge(since, step, 0)];
  while (edges.at(-1) < until) edges.push(edge(since, step, edges.length));
  return { step, edges };
}

// byTone adds up counts by outcome as the chart shows them. Changes and damaged lines are not calls.
function byTone({ ok = 0, waited = 0, denied = 0, error = 0, timeout = 0, cancelled = 0 }) {
  const failed = error + timeout + cancelled;
  return { ok, waited, denied, failed, calls: ok + waited + denied + failed };
}

function showTotals({ total, counting }) {
  const { calls, waited, denied, failed } = byTone(total);
  const period = $("period").selectedOptions[0]?.text ?? "";
  say("total", count(calls));
  say("total-note", counting ? "still counting older records…" : period);
  say("denied", count(denied), denied ? "denied" : "");
  say("denied-note", calls ? `${((100 * denied) / calls).toFixed(1)}% of calls` : "");
  say("failed", count(failed), failed ? "failed" : "");
  say("listed", [
    plural(calls, "call") + (waited ? ` (${count(waited)} waited)` : ""),
    total.change && plural(total.change, "change"),
    total.damaged && plural(total.damaged, "damaged line"),
  ].filter(Boolean).join(" · "));
}

function barButton({ from, to }) {
  const button = el("button", "");
  button.onclick = () => {
    // The first and last bars may reach past the period, but count only what is in it.
    const { since = from, until = to } = chosenPeriod();
    const period = [Math.max(from, since), Math.min(to, until)].map((time) => time / MINUTE_MS).join("-");
    place.set({ period, line: "" });
  };
  return button;
}

function fillBar(button, { from, to, counts }, top) {
  const { ok, waited, denied, failed } = counts;
  button.title = `${clock(from)} – ${clock(to)}: ${count(ok)} ok, ${count(waited)} waited, ` +
    `${count(denied)} refused, ${count(failed)} failed`;
  button.disabled = !counts.calls;
  const tones = TONES.filter((tone) => counts[tone]);
  for (const [i, part] of reconcile(button, tones, (tone) => el("i", tone)).entries()) {
    part.style.height = `${(100 * counts[tones[i]]) / top}%`;
  }
}

const filledBars = () => [...$("bars").querySelectorAll("button:enabled")];

// The chart is one stop for Tab: the focused bar, or else the newest.
function placeTabStop() {
  const bars = filledBars();
  const stop = bars.includes(document.activeElement) ? document.activeElement : bars.at(-1);
  for (const bar of bars) bar.tabIndex = bar === stop ? 0 : -1;
}

function drawChart(summary, { step, edges }) {
  const bars = summary.bars.map((counts, i) => ({ from: edges[i], to: edges[i + 1], counts: byTone(counts) }));
  const highest = Math.max(2, ...bars.map((bar) => bar.counts.calls));
  const unit = 2 * 10 ** Math.floor(Math.log10(Math.max(1, highest / 4)));
  const top = Math.ceil(highest / unit) * unit;
  const buttons = reconcile($("bars"), bars, barButton, ({ from, to }) => `${from}-${to}`);
  for (const [i, button] of buttons.entries()) fillBar(button, bars[i], top);
  placeTabStop();
  reconcile($("scale"), [top, top / 2, 0], (n) => el("span", "", count(n)));

  // Each label starts where its bar does.
  const every = Math.ceil(bars.length / 5);
  const format = MINUTES_IN[step.unit] < MINUTES_IN.day ? clock : day;
  const labels = bars.map(({ from }, i) => [format(from), (100 * i) / bars.length]).filter((_, i) => i % every === 0);
  reconcile($("axis"), labels, ([text, percent]) => {
    const label = el("span", "", text);
    label.style.left = `${percent}%`;
    return label;
  });
  const outside = bars.reduce((rest, bar) => rest - bar.counts.calls, byTone(summary.total).calls);
  const width = step.size === 1 ? step.unit : plural(step.size, step.unit);
  say("step", `per ${width}` + (outside ? ` · ${count(outside)} more at other times` : ""));
}

let drawn = {};

async function refresh() {
  const key = filterKey();
  // Bars do not slide along under the pointer.
  const isHeld = () => drawn.key === key && $("bars").matches(":hover");
  const layout = isHeld() ? drawn.layout : layOut(drawn.first);
  const summary = await api("v1/audit/summary", { ...auditFilter(), edges: layout.edges.map(apiTime).join() });
  if (key !== filterKey()) return;
  showTotals(summary);
  $("filters").dispatchEvent(new CustomEvent("names", { detail: summary }));
  if (isHeld() && String(layout.edges) !== String(drawn.layout.edges)) return;
  drawn.first = summary.first && Date.parse(summary.first);
  // Only the answer tells how far back the chart must reach.
  if (!isHeld() && String(layOut(drawn.first).edges) !== String(layout.edges)) {
    wake();
    return;
  }
  drawChart(summary, layout);
  Object.assign(drawn, { key, layout });
}

const wake = poll({ tab: "activity", every: 500, refresh });

$("bars").addEventListener("focusin", placeTabStop);
$("bars").onkeydown = (event) => {
  const bars = filledBars();
  const at = bars.indexOf(event.target);
  const next = bars[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
};
