// The Cases tab: the list, and following the case that is open.

// The first answer waits for a module to compile. The other polls notice a suspended dashboard.
const PATIENCE_MS = 120000;

// held is what the page has: the id of a case, or "" for the list, and what could not be read of it.
let held = {};

function layOut() {
  const id = place.get("case");
  const isHeld = held.id === id;
  $("case-back").hidden = !id;
  $("case-list").hidden = Boolean(id) || !isHeld || Boolean(held.failed);
  notice("case-wait", isHeld ? "" : `Reading the ${id ? "case" : "cases"}…`);
  notice("case-gaps", isHeld && held.gaps?.length ? `Not checked: ${held.gaps.join("; ")}` : "");
}

function linkTo(id, link) {
  link.href = id ? `#cases?case=${id}` : "#cases";
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openCase.show(id);
    scrollTo(0, 0);
  };
  return link;
}

function cellsOf({ name, owner, status, risk, evidence_count, changed, opened, not_checked }) {
  return [
    [`case-score ${openCase.levelClass(risk.level)}`, risk.score, risk.level],
    ["case-what", name, risk.reasons?.[0].why ?? "No rule or feed matched"],
    [not_checked ? "denied" : "", plural(evidence_count, "piece"), not_checked ? "partly unreadable" : "of evidence"],
    ["", owner || "anonymous", status],
    ["", clock(changed ?? opened), "last changed"],
  ];
}

async function refreshList() {
  const { cases, not_checked } = await api("v1/cases");
  cases.sort((a, b) => b.risk.score - a.risk.score);
  const build = ({ case_id }) => linkTo(case_id, el("a", "case-row"));
  const rows = reconcile($("case-rows"), cases, build, ({ case_id }) => case_id);
  for (const [i, row] of rows.entries()) {
    reconcile(row, cellsOf(cases[i]), ([className, value, note]) =>
      el("span", className, el("b", "", value), el("small", "", note)));
  }
  say("case-count", cases.length ? `${count(cases.length)}, the riskiest first` : "");
  $("no-cases").hidden = Boolean(cases.length || not_checked);
  held = { id: "", gaps: not_checked };
  openCase.take(undefined);
}

async function refreshCase(id) {
  const response = await request(`v1/cases/${encodeURIComponent(id)}`, { etag: held.id === id && held.etag });
  if (!response) return;
  const answer = await response.json();
  held = { id, etag: response.headers.get("ETag"), gaps: answer.not_checked };
  openCase.take(answer);
}

async function refresh() {
  const id = place.get("case");
  try {
    await (id ? refreshCase(id) : refreshList());
  } catch (error) {
    // With no status the dashboard has stopped, and what the page shows is still what it last knew.
    if (!error.status) throw error;
    held = { id, failed: true, gaps: [error.message] };
    openCase.take(undefined);
  }
  layOut();
}

linkTo("", $("all-cases"));
place.onChange(layOut);
poll({ tab: "cases", every: 1000, refresh, patience: PATIENCE_MS });
