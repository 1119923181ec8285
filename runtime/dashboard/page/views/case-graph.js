// A case's evidence graph: its riskiest entities, with a link where two share evidence.

const MOST_NODES = 30;
// Above MOST_LINKS, each entity keeps only its LINKS_EACH best attested.
const MOST_LINKS = 60;
const LINKS_EACH = 2;
const LONGEST_LABEL = 24;
const ZOOM_STEP = 1.4;
const FIT = { padding: 16, mostZoom: 1.15 };
const SHAPES = new Map(Object.entries({
  host: "round-rectangle", account: "ellipse", address: "round-diamond", domain: "round-hexagon",
  file: "round-tag", process: "round-triangle",
}));

let graph;
let drawn;
// Until the reader moves the view, it follows the case.
let isMoved = false;

// colourOf resolves a property of the style sheets, which a canvas cannot read.
function colourOf(property, className = "") {
  const probe = $("entities").appendChild(el("i", className));
  probe.style.color = `var(${property})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function styles() {
  const [text, quiet, card] = ["--text", "--quiet", "--card"].map((property) => colourOf(property));
  const levels = ["none", "low", "medium", "high", "critical"].map((level) => ({
    selector: `node[level = "${level}"]`,
    style: { "background-color": colourOf("--tone", openCase.levelClass(level)) },
  }));
  return [
    { selector: "node", style: {
      label: "data(label)", shape: "data(shape)", width: "data(size)", height: "data(size)", color: text,
      "font-family": getComputedStyle(document.body).fontFamily, "font-size": 13, "text-wrap": "wrap",
      "text-valign": "bottom", "text-margin-y": 4, "text-outline-color": card, "text-outline-width": 2,
      "line-height": 1.15, "text-events": "yes",
    } },
    ...levels,
    { selector: "edge", style: { width: "data(width)", "line-color": quiet, opacity: 0.4, "curve-style": "straight" } },
    { selector: ".faded", style: { opacity: 0.25 } },
    { selector: "node.chosen", style: { "border-width": 3, "border-color": text } },
    { selector: "edge.chosen", style: { "line-color": text, opacity: 1 } },
  ];
}

// linksOf counts the evidence that each two entities share, and returns the best attested first.
function linksOf(entities, pieces) {
  const places = new Map(entities.map((entity, i) => [entity, i]));
  const shared = entities.map(() => entities.map(() => 0));
  for (const piece of pieces) {
    const own = piece.entities.map((entity) => places.get(entity)).filter((i) => i !== undefined);
    for (const i of own) for (const j of own) shared[i][j]++;
  }
  const pairs = entities.flatMap((one, i) => entities.slice(0, i).map((other, j) =>
    ({ ends: [one.key, other.key].sort(), shared: shared[i][j] })));
  return pairs.filter((link) => link.shared).sort((a, b) => b.shared - a.shared);
}

function thinned(links, entities) {
  if (links.length <= MOST_LINKS) return links;
  const bestOf = ({ key }) => links.filter(({ ends }) => ends.includes(key)).slice(0, LINKS_EACH);
  return [...new Set(entities.flatMap(bestOf))];
}

// Ids are encoded, since the library also takes them into selectors.
const idOf = (...keys) => keys.map((key) => encodeURIComponent(key.toWellFormed())).join("/");

function nodeOf({ key, kind, name, score, level }) {
  const letters = [...visible(name)];
  const short = letters.length > LONGEST_LABEL ? "…" + letters.slice(1 - LONGEST_LABEL).join("") : letters.join("");
  const label = `${short}\n${visible(kind)}`;
  return { id: idOf(key), keys: [key], label, level, shape: SHAPES.get(kind) ?? "ellipse", size: 18 + score / 5 };
}

function edgeOf({ ends, shared }) {
  const [source, target] = ends.map((key) => idOf(key));
  return { id: idOf(...ends), keys: ends, source, target, width: Math.min(1.5 + Math.log2(shared) / 4, 4) };
}

function fit() {
  isMoved = false;
  graph.fit(undefined, FIT.padding);
  if (graph.zoom() > FIT.mostZoom) graph.zoom(FIT.mostZoom).center();
}

// separate moves a node outwards along a spiral, until it and its label cover none of the others.
function separate(node, others) {
  const [PIXELS_A_STEP, RADIANS_A_STEP] = [0.5, 0.5];
  const [own, boxes] = [node.boundingBox(), others.map((other) => other.boundingBox())];
  for (let step = 0; ; step++) {
    const [x, y] = [Math.cos, Math.sin].map((axis) => axis(step * RADIANS_A_STEP) * step * PIXELS_A_STEP);
    const covers = (box) => own.x1 + x < box.x2 && box.x1 < own.x2 + x && own.y1 + y < box.y2 && box.y1 < own.y2 + y;
    if (!boxes.some(covers)) return node.shift({ x, y });
  }
}

// arrange places new nodes, and leaves the others where the reader last saw them.
function arrange(fresh) {
  const settled = graph.nodes().difference(fresh).lock();
  const [w, h] = [graph.width(), graph.height()];
  fresh.layout({ name: "circle", fit: false, boundingBox: { x1: 0, y1: 0, w, h } }).run();
  // The first layout is stretched to the shape of the card.
  const boundingBox = settled.empty() && fresh.length > 4 ? { x1: 0, y1: 0, w, h } : undefined;
  graph.layout({
    name: "cose", animate: false, fit: false, boundingBox, nodeDimensionsIncludeLabels: true, numIter: 400,
    idealEdgeLength: () => 70, nodeRepulsion: () => 40000, componentSpacing: 30,
  }).run();
  settled.unlock();
  const placed = settled.toArray();
  for (const node of fresh) placed.push(separate(node, placed));
}

function drawElements(model) {
  const entities = model.entities.slice(0, MOST_NODES);
  const allLinks = linksOf(entities, model.pieces);
  const links = thinned(allLinks, entities);
  say("graph-note", [
    entities.length < model.entities.length && `the ${MOST_NODES} riskiest of ${count(model.entities.length)} entities`,
    links.length < allLinks.length && `${links.length} of their ${allLinks.length} links, the best attested`,
  ].filter(Boolean).join(" · ") || (entities.length ? "a line is shared evidence" : "no evidence names an entity"));

  $("graph").hidden = !entities.length;
  graph.resize();

  const wanted = [...entities.map(nodeOf), ...links.map(edgeOf)];
  const ids = new Set(wanted.map(({ id }) => id));
  graph.elements().filter((element) => !ids.has(element.id())).remove();
  const isNew = ({ id }) => graph.getElementById(id).empty();
  for (const data of wanted) graph.getElementById(data.id).data(data);
  const fresh = graph.add(wanted.filter(isNew).map((data) => ({ data }))).nodes();
  if (fresh.empty()) return;
  arrange(fresh);
  if (!isMoved) fit();
}

function drawSelection({ pieces, isAll }) {
  const involved = new Set(isAll ? [] : pieces.flatMap((piece) => piece.entities.map(({ key }) => key)));
  const isChosen = ([one, other]) => (other
    ? openCase.isSelected("link", one, other) || openCase.isSelected("link", other, one)
    : openCase.isSelected("entity", one));
  graph.batch(() => graph.elements().forEach((element) => {
    const keys = element.data("keys");
    element.toggleClass("faded", !isAll && !keys.every((key) => involved.has(key)));
    element.toggleClass("chosen", isChosen(keys));
  }));
}

function zoomBy(factor) {
  isMoved = true;
  graph.zoom({ level: graph.zoom() * factor, renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 } });
}

function start() {
  graph = cytoscape({
    container: $("graph"), style: styles(), minZoom: 0.2, maxZoom: 4, boxSelectionEnabled: false, autounselectify: true,
  });
  graph.on("tap", "node", ({ target }) => openCase.select("entity", ...target.data("keys")));
  graph.on("tap", "edge", ({ target }) => openCase.select("link", ...target.data("keys")));
  graph.on("mouseover mouseout", "*", ({ type }) => $("graph").classList.toggle("pointing", type === "mouseover"));
  graph.on("dragpan scrollzoom pinchzoom drag", () => (isMoved = true));
  graph.on("resize", () => isMoved || fit());
  matchMedia("(prefers-color-scheme: dark)").onchange = () => graph.style(styles());
  // The library remembers where its canvas is, and a card above may have grown since.
  $("graph").addEventListener("pointerdown", () => graph.renderer().invalidateContainerClientCoordsCache(), true);
  $("graph-in").onclick = () => zoomBy(ZOOM_STEP);
  $("graph-out").onclick = () => zoomBy(1 / ZOOM_STEP);
  $("graph-fit").onclick = () => {
    arrange(graph.nodes());
    fit();
  };
}

openCase.onChange((model, selection) => {
  if (!graph) start();
  if (model.case_id !== drawn?.case_id) {
    graph.elements().remove();
    isMoved = false;
  }
  if (model !== drawn) drawElements(model);
  drawn = model;
  drawSelection(selection);
  openCase.choices($("entities"), model.entities.slice(0, MOST_NODES).map(({ key, kind, name, score, level }) => ({
    choice: ["entity", key],
    className: openCase.levelClass(level),
    parts: [["b", score], ["span", name], ["small", kind]],
  })));
});
