// What the parts of the Cases tab share: the open case, and which of its evidence is selected.
"use strict";

const openCase = (() => {
  // The levels of findings, the least grave first.
  const LEVELS = ["none", "informational", "low", "feed", "medium", "high", "critical"];
  const MOST_HOST_LANES = 10;
  const NO_HOST = "No host";
  const OTHER_HOSTS = "Other hosts";

  // The tab's values in the place, besides case and zoom. By names one of SELECTORS, which takes of and with. Start is
  // the id of the first evidence listed, and record that of the one that is open.
  const NO_SELECTION = { by: "", of: "", with: "", start: "", record: "" };

  const nameOf = (entityKey) => entityKey.slice(entityKey.indexOf(":") + 1);
  const isAbout = (piece, key) => piece.entities.some((entity) => entity.key === key);
  const tacticName = (tactic) => tactic.replaceAll("-", " ").replace(/^./, (first) => first.toUpperCase());

  // Each selector gives a title, and says whether a piece of evidence is selected. None goes by a place in one of the
  // case's lists, since those move as it grows.
  const SELECTORS = new Map(Object.entries({
    finding: (why) => ({ title: why, has: (piece) => piece.findings.some((finding) => finding.why === why) }),
    tactic: (tactic) => ({ title: tacticName(tactic), has: (piece) => piece.tactics.has(tactic) }),
    tactics: () => ({ title: "Evidence of any tactic", has: (piece) => piece.tactics.size > 0 }),
    entity: (key) => ({ title: key.replace(":", " "), has: (piece) => isAbout(piece, key) }),
    link: (one, other) => ({
      title: `${nameOf(one)} and ${nameOf(other)}`,
      has: (piece) => isAbout(piece, one) && isAbout(piece, other),
    }),
    mark: (times, lane) => {
      const [from, to] = times.split("_").map(Number);
      return { title: lane, has: (piece) => piece.lane === lane && piece.at >= from && piece.at <= to };
    },
  }));

  const graver = (one, other) => (other.rank > one.rank ? other : one);

  // pieceOf resolves an entry of the timeline. Its level and title are those of its gravest finding.
  function pieceOf(entry, allFindings, allEntities) {
    const findings = (entry.findings ?? []).map((i) => allFindings[i]);
    const { rank, level, title } = findings.reduce(graver, { rank: 0, level: "none" });
    const weighty = findings.filter((finding) => finding.rank >= LEVELS.indexOf("low"));
    return {
      ...entry,
      findings,
      rank,
      level,
      title: title || entry.summary,
      at: Date.parse(entry.time),
      entities: (entry.entities ?? []).map((i) => allEntities[i]),
      tactics: new Set(weighty.flatMap((finding) => finding.tactics ?? [])),
    };
  }

  // assignLanes gives the hosts with the gravest evidence a lane each. It returns how many hosts share one.
  function assignLanes(pieces) {
    const hosts = Map.groupBy(pieces.filter((piece) => piece.host && !Number.isNaN(piece.at)), (piece) => piece.host);
    const gravest = [...hosts.values()].map((own) => own.reduce(graver)).sort((a, b) => b.rank - a.rank);
    const named = new Set(gravest.slice(0, MOST_HOST_LANES).map((piece) => piece.host));
    for (const piece of pieces) {
      if (!piece.host) piece.lane = NO_HOST;
      else piece.lane = named.has(piece.host) ? piece.host : OTHER_HOSTS;
    }
    return hosts.size - named.size;
  }

  function modelOf(answer) {
    const findings = answer.findings.map((finding) => ({ ...finding, rank: LEVELS.indexOf(finding.level) }));
    const entities = answer.entities.map((entity) => ({ ...entity, key: `${entity.kind}:${entity.name}` }));
    const pieces = answer.timeline.map((entry) => pieceOf(entry, findings, entities));
    return { ...answer, findings, entities, pieces, otherHosts: assignLanes(pieces) };
  }

  const listeners = [];
  let model;

  function announce() {
    const isShown = model !== undefined && model.case_id === place.get("case");
    $("case").hidden = !isShown;
    if (!isShown || place.tab() !== "cases") return;
    const selector = SELECTORS.get(place.get("by"))?.(place.get("of"), place.get("with"));
    const pieces = selector ? model.pieces.filter(selector.has) : model.pieces;
    const selection = { isAll: !selector, title: selector?.title ?? "All evidence", pieces };
    for (const listener of listeners) listener(model, selection);
  }

  // place.js runs after this script.
  addEventListener("DOMContentLoaded", () => place.onChange(announce));

  // select lists some evidence. If that is one piece, its record opens.
  function select(by = "", of = "", other = "") {
    const selector = SELECTORS.get(by)?.(of, other);
    const pieces = selector ? model.pieces.filter(selector.has) : [];
    place.set({ ...NO_SELECTION, by, of, with: other, record: pieces.length === 1 ? pieces[0].id : "" });
    $("evidence-body").scrollTop = 0;
    const isBelow = getComputedStyle($("evidence")).position !== "sticky";
    if (isBelow) $("evidence").scrollIntoView();
  }

  const isSelected = (by, of = "", other = "") =>
    place.get("by") === by && place.get("of") === of && place.get("with") === other;

  // choices keeps a button in parent for each item. An item has the arguments of select as its choice, and the
  // button's class and content. Only the content is redrawn, so a button keeps its focus as its numbers change.
  function choices(parent, items) {
    const build = ({ choice }) => Object.assign(el("button", ""), { onclick: () => select(...choice) });
    const buttons = reconcile(parent, items, build, ({ choice }) => JSON.stringify(choice));
    for (const [i, { choice, className, parts, disabled = false }] of items.entries()) {
      Object.assign(buttons[i], { className, disabled, ariaPressed: isSelected(...choice) });
      reconcile(buttons[i], parts, ([tag, text]) => el(tag, "", text));
    }
  }

  return {
    choices,
    graver,
    isSelected,
    select,
    tacticName,
    // levelClass is the class that gives a level's colour as --tone.
    levelClass: (level) => `level-${LEVELS.includes(level) ? level : "none"}`,
    // show goes to a case, or with no id to the list.
    show: (id) => place.set({ ...NO_SELECTION, zoom: "", case: id }, "cases"),
    // onChange calls the listener with the case and the selection, while a case shows and whenever either changes.
    onChange: (listener) => listeners.push(listener),
    // take replaces the case with an answer of the API, or with nothing.
    take(answer) {
      model = answer && modelOf(answer);
      announce();
    },
  };
})();
