// A case's title, its risk with the reasons, its ATT&CK tactics, and the agent's notes.

const NOTES_AT_ONCE = 8;

function drawTitle({ name, owner, status, severity, from, to, pieces, entities }) {
  say("case-name", name);
  say("case-facts", [
    from && utcRange(from, to),
    `${plural(pieces.length, "piece")} of evidence`,
    `${count(entities.length)} ${entities.length === 1 ? "entity" : "entities"}`,
    `agent ${owner || "anonymous"}`,
    status,
    severity && `severity ${severity}, in the agent's view`,
  ].filter(Boolean).join(" · "));
}

function drawRisk({ risk: { score, level, reasons = [] }, findings }) {
  $("gauge").className = openCase.levelClass(level);
  $("dial").style.setProperty("--score", score);
  say("score", score);
  say("level", level === "none" ? "Nothing matched" : `${level} risk`);
  const sum = reasons.reduce((points, reason) => points + reason.points, 0);
  if (!reasons.length) say("formula", "no rule or feed matched, which does not show that nothing happened");
  else say("formula", sum > score ? `${sum} points, and the score stops at ${score}` : "points from rules and feeds");
  // Two rules may have one title and level.
  openCase.choices($("reasons"), [...Map.groupBy(reasons, ({ why }) => why)].map(([why, alike]) => {
    const finding = findings.find((one) => one.why === why);
    const points = alike.map((reason) => `+${reason.points}`).join(" ");
    const isRule = finding && finding.level !== "feed";
    return {
      choice: finding ? ["finding", why] : ["tactics"],
      className: openCase.levelClass(finding?.level),
      parts: [["b", points], ["span", isRule ? finding.title : why], ["small", finding?.level ?? ""]],
    };
  }));
}

function drawTactics({ all_tactics, risk: { tactics = [] }, pieces }) {
  say("tactic-count", tactics.length ? `${tactics.length} seen, in the order of an attack` : "none seen");
  openCase.choices($("tactics"), all_tactics.map((tactic) => {
    const seen = pieces.filter((piece) => piece.tactics.has(tactic));
    return {
      choice: ["tactic", tactic],
      className: seen.length ? openCase.levelClass(seen.reduce(openCase.graver).level) : "",
      disabled: !seen.length,
      parts: [["span", openCase.tacticName(tactic)], ["b", seen.length ? count(seen.length) : ""]],
    };
  }));
}

function noteOf({ added, text, severity, status }) {
  const about = [`The agent, ${utc(added)} UTC`, severity && `severity ${severity}`, status && `status ${status}`];
  return el("figure", "", el("blockquote", "", text), el("figcaption", "", about.filter(Boolean).join(" · ")));
}

let notes = [];
let notesShown = NOTES_AT_ONCE;

function drawNotes() {
  reconcile($("notes"), notes.slice(-notesShown).reverse(), noteOf);
  $("more-notes").hidden = notes.length <= notesShown;
}

$("older-notes").onclick = () => {
  notesShown += NOTES_AT_ONCE;
  drawNotes();
};

openCase.onChange((model) => {
  drawTitle(model);
  drawRisk(model);
  drawTactics(model);
  notes = model.agent_notes;
  drawNotes();
});
