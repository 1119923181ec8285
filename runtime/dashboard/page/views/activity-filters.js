// The Activity tab's filters. The summary supplies the tools and agents to choose from.

const TYPING_MS = 300;
const PERIODS = [
  ["", "All time"],
  ["15", "Last 15 minutes"],
  ["60", "Last hour"],
  ["1440", "Last 24 hours"],
  ["10080", "Last 7 days"],
  ["43200", "Last 30 days"],
];

let names = { tools: [], agents: [] };
let typing;

function show() {
  const named = (values) => values.map((value) => [value, value]);
  const outcomes = Object.entries(OUTCOMES).map(([value, { label }]) => [value, label]);
  const { since, until } = chosenPeriod();
  const bar = until ? [[place.get("period"), `${clock(since)} – ${clock(until)}`]] : [];
  offer("tool", [["", "All tools"], ...named(names.tools)], place.get("tool"));
  offer("agent", [["", "All agents"], ...named(names.agents)], place.get("agent"));
  offer("status", [["", "All outcomes"], ...outcomes], place.get("status"));
  offer("period", [...PERIODS, ...bar], place.get("period"));
  $("clear").ariaDisabled = !isFiltered();
}

// choose takes the search box too, so that a choice made in mid-word does not undo the typing.
function choose(changes) {
  clearTimeout(typing);
  place.set({ search: $("search").value, line: "", ...changes });
}

place.onChange(() => {
  if ($("search").value !== place.get("search")) $("search").value = place.get("search");
  show();
});
$("filters").addEventListener("names", (event) => {
  names = event.detail;
  show();
});
for (const id of ["tool", "agent", "status", "period"]) $(id).oninput = () => choose({ [id]: $(id).value });
$("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(choose, TYPING_MS);
};
$("clear").onclick = () => choose(NO_FILTERS);
