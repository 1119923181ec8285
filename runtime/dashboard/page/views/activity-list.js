// The Activity tab's list of records.

const PAGE_ROWS = 100;
const MAX_ROWS = 500;
const list = $("calls");

// What the rows show. A new one takes its place when the filters or the log's epoch change.
let shown = {};

function rowOf(entry) {
  const row = recordRow(entry);
  row.position = entry.position;
  row.time = Date.parse(entry.record?.timestamp);
  return row;
}

// New rows would push away the one that the reader is about to click.
const isInUse = () => list.matches(":hover, :has(:focus-visible)");

function startOver(page, key) {
  shown = { key, epoch: page.epoch, end: page.end, resume: page.resume, wanted: PAGE_ROWS };
  list.replaceChildren(...page.entries.map(rowOf));
  showMarkedLine();
}

function showMarkedLine() {
  const row = list.firstChild;
  if (!row || String(row.position) !== place.get("line")) return;
  if (!row.matches(".marked")) row.querySelector(".what").prepend(el("b", "", "The chain broke at this line"));
  row.classList.add("marked");
  row.open = true;
  row.scrollIntoView({ block: "center" });
  row.firstChild.focus();
}

function addNewer(page) {
  const rows = page.entries.map(rowOf);
  for (const row of rows) row.classList.add("fresh");
  // More than a page of new records would leave a gap above the old rows.
  if (page.resume) {
    list.replaceChildren();
    shown.resume = page.resume;
  }
  list.prepend(...rows);
  while (list.childElementCount > MAX_ROWS + shown.wanted) {
    shown.resume = list.lastChild.position;
    list.lastChild.remove();
  }
  shown.end = page.end;
}

// ask returns nothing if the filters changed meanwhile.
async function ask(range) {
  const key = filterKey();
  const page = await api("v1/audit/records", { ...auditFilter(), through: place.get("line"), ...range });
  return key === filterKey() ? page : undefined;
}

async function refresh() {
  // Rows leave out today's date, so they are drawn again at midnight.
  const key = filterKey() + day(Date.now());
  const isNew = shown.key !== key;
  const page = await ask(isNew ? {} : { after: shown.end });
  if (!page) return;
  if (!isNew && page.epoch !== shown.epoch) {
    shown = {};
    wake();
    return;
  }
  const isHeld = !isNew && page.entries.length > 0 && isInUse() && !shown.released;
  if (isNew) startOver(page, key);
  else if (!isHeld) addNewer(page);
  shown.released = false;
  const waiting = page.resume ? `${PAGE_ROWS}+ new records` : plural(page.entries.length, "new record");
  notice("newer", place.get("line") ? "Back to the newest" : isHeld ? `Show ${waiting}` : "");

  const { since } = chosenPeriod();
  for (const row of [...list.children].filter((row) => row.time < since)) row.remove();
  if (shown.resume && list.childElementCount < shown.wanted) await addOlder();
  showEnd();
}

async function addOlder() {
  const page = await ask({ through: shown.resume });
  if (page?.epoch !== shown.epoch) return;
  list.append(...page.entries.map(rowOf));
  shown.resume = page.resume;
  wake();
}

function showEnd() {
  const isSearching = shown.resume && list.childElementCount < shown.wanted;
  const nothing = isFiltered() ? "Nothing matches these filters." : "No calls yet. They appear here as they happen.";
  $("more").hidden = !shown.resume || isSearching;
  notice("empty", isSearching ? "Searching older records…" : list.firstChild ? "" : nothing);
}

const wake = poll({ tab: "activity", every: 250, refresh });

place.onChange(showMarkedLine);
$("older").onclick = () => {
  shown.wanted = list.childElementCount + PAGE_ROWS;
  wake();
};
$("newer").onclick = () => {
  shown.released = true;
  place.set({ line: "" });
};
