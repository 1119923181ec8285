// A case's selected evidence, a page at a time. Each piece opens to its record.

const PAGE = 50;
const MOST_LINKS = 12;

function recordOf({ fields, clipped, file, ref, added }, piece) {
  const findings = piece.findings.map(({ why, techniques = [] }) => ["matched", [why, ...techniques].join(" · ")]);
  const source = facts([
    ...findings,
    ["file", file.path],
    ["SHA-256", file.sha256],
    ["size", plural(file.size, "byte")],
    ["ref", ref],
    ["added", `${utc(added)} UTC`],
  ]);
  if (!fields.length) return [source];
  return [source, el("h3", "", clipped ? "The record, with long values shortened" : "The record"), facts(fields)];
}

// readRecord fills a row, unless it has its record or is waiting for it. After a failure, opening it tries again.
async function readRecord(row, caseID) {
  if (row.hasRecord) return;
  row.hasRecord = true;
  const body = row.lastElementChild;
  body.replaceChildren(el("small", "", "Reading the record…"));
  try {
    body.replaceChildren(...recordOf(await api(`v1/cases/${caseID}/evidence/${row.piece.id}`), row.piece));
  } catch (error) {
    body.replaceChildren(el("p", "notice", `The record could not be read: ${error.message}`));
    row.hasRecord = false;
  }
}

function rowOf(piece, caseID) {
  const row = el("details", "", el("summary", ""), el("div", "record"));
  row.firstElementChild.onclick = (event) => {
    event.preventDefault();
    place.set({ record: row.open ? "" : piece.id }, "cases", { replace: true });
  };
  row.ontoggle = () => {
    if (!row.open) return;
    readRecord(row, caseID);
    const body = $("evidence-body");
    const top = row.offsetTop - body.scrollTop;
    if (top < 0 || top > body.clientHeight / 2) body.scrollTop = row.offsetTop;
  };
  return row;
}

function linesOf({ time, host, kind, level, title, summary }) {
  const about = [time ? `${utc(time)} UTC` : "no time", host, kind === "file" && "file", level !== "none" && level];
  return [["small", about.filter(Boolean).join(" · ")], ["b", title], ["code", title === summary ? "" : summary]];
}

// firstShown goes by ids, so that earlier evidence which arrives does not push the open record off the page.
function firstShown(pieces) {
  const indexOf = (name) => pieces.findIndex(({ id }) => String(id) === place.get(name));
  const [start, open] = [Math.max(indexOf("start"), 0), indexOf("record")];
  return open >= 0 && (open < start || open >= start + PAGE) ? open : start;
}

function drawPager(pieces, first) {
  const last = Math.min(first + PAGE, pieces.length);
  $("pager").hidden = first === 0 && last === pieces.length;
  say("page", `${count(first + 1)} to ${count(last)} of ${count(pieces.length)}`);
  for (const [id, start] of [["earlier", first > 0 && pieces[Math.max(first - PAGE, 0)]], ["later", pieces[last]]]) {
    $(id).ariaDisabled = !start;
    $(id).onclick = () => {
      if (!start) return;
      place.set({ start: start.id, record: "" });
      $("evidence-body").scrollTop = 0;
    };
  }
}

// drawLinks offers a selected entity's best attested links, so that the graph's edges need no pointer.
function drawLinks(model) {
  const key = ["entity", "link"].includes(place.get("by")) && place.get("of");
  const isKey = (entity) => entity.key === key;
  const own = key ? model.pieces.filter((piece) => piece.entities.some(isKey)) : [];
  const others = own.flatMap((piece) => piece.entities).filter((entity) => !isKey(entity));
  const links = [...Map.groupBy(others, (entity) => entity)].sort(([, a], [, b]) => b.length - a.length);
  openCase.choices($("links"), links.slice(0, MOST_LINKS).map(([entity, shared]) => ({
    choice: ["link", key, entity.key],
    className: openCase.levelClass(entity.level),
    parts: [["small", "with"], ["span", entity.name], ["small", count(shared.length)]],
  })));
}

openCase.onChange((model, { title, pieces, isAll }) => {
  say("selected", title);
  say("evidence-count", plural(pieces.length, "piece"));
  $("unselect").ariaDisabled = isAll;
  const first = firstShown(pieces);
  const shown = pieces.slice(first, first + PAGE);
  const keyOf = ({ id, ref }) => [model.case_id, model.opened, id, ref].join();
  const rows = reconcile($("pieces"), shown, (piece) => rowOf(piece, model.case_id), keyOf);
  for (const [i, piece] of shown.entries()) {
    const open = String(piece.id) === place.get("record");
    Object.assign(rows[i], { piece, open, className: openCase.levelClass(piece.level) });
    reconcile(rows[i].firstElementChild, linesOf(piece), ([tag, text]) => el(tag, "", text));
  }
  drawPager(pieces, first);
  drawLinks(model);
});

$("unselect").onclick = () => openCase.select();
