const assert = require("node:assert/strict");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { eventually, scene } = require("./scene");

const BREAK_IN = "logs/auth.log#136,logs/auth.log#347,files01/Security.evtx#420,files01/Security.evtx#424";

// openCase adds refs under the root to a case, and opens that from the list while calls are made.
async function openCase(s, refs, { note = "first note", ...options } = {}) {
  s.server = await s.serve(["--root", s.root, "--toolsets", "files,cases"]);
  s.add = async (args) => assert.match(await s.server.call("case_add", { case: "one", note, ...args }), /^\{"case"/);
  await s.add({ refs });
  await s.startTraffic();
  const page = await s.open(options);
  await page.getByRole("link", { name: "Cases", exact: true }).click();
  await page.locator(".case-row").click();
  await page.locator("#entities button").first().waitFor();
  return page;
}

async function openBreakIn(s) {
  s.root += "/lab";
  await s.cordon("lab", s.root);
  fs.writeFileSync(`${s.root}/traffic.txt`, "evidence");
  return openCase(s, BREAK_IN);
}

// pointOf returns where in the canvas a node is, or a stretch of the edge between two that nothing else covers.
const pointOf = (page, ...keys) => page.locator("#graph").evaluate((container, wanted) => {
  const graph = container._cyreg.cy;
  const [element] = graph.elements().filter((one) => String(one.data("keys")) === String(wanted));
  if (element.isNode()) return element.renderedPosition();
  const [from, to] = [element.source().position(), element.target().position()];
  const along = (part) => ({ x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part });
  const isClear = ({ x, y }) => [[-3, -3], [-3, 3], [3, -3], [3, 3]].every(([dx, dy]) =>
    graph.renderer().findNearestElement(x + dx, y + dy, true, false) === element);
  const { x, y } = [0.5, 0.4, 0.6, 0.3, 0.7].map(along).find(isClear);
  return { x: x * graph.zoom() + graph.pan().x, y: y * graph.zoom() + graph.pan().y };
}, keys);

async function rangeOf(page) {
  const [day, from, , to] = (await page.textContent("#timeline-range")).split(" ");
  const [start, end] = [from, to].map((time) => Date.parse(`${day}T${time}Z`));
  return { start, span: end - start };
}

scene("each part of a case leads to its evidence, and that to the record", async (s) => {
  const page = await openBreakIn(s);
  const lists = (title, n) => s.shows("#evidence h2", new RegExp(`^${title} ${n} pieces?$`));
  await s.shows("#gauge", /critical risk/i);
  const firstPoint = await pointOf(page, "host:web01");
  await page.reload();
  await s.shows("#notes", /first note\s+The agent/);
  assert.deepEqual(await pointOf(page, "host:web01"), firstPoint, "a case is laid out the same each time");
  assert.deepEqual(await page.locator("#lane-names div").allTextContents(), ["web01", "files01"]);
  const tactics = await page.locator("#tactics :enabled span").allTextContents();
  assert.deepEqual([tactics[0], tactics[1], tactics.at(-1)], ["Initial access", "Persistence", "Credential access"]);

  await page.locator("#reasons button", { hasText: "Hidden account" }).click();
  await lists("high rule: Hidden account.*", 1);
  const digest = createHash("sha256").update(fs.readFileSync(`${s.root}/files01/Security.evtx`)).digest("hex");
  await s.shows("[open] .record", new RegExp(`Security.evtx\\s+SHA-256\\s+${digest}[^]*support\\$`));

  await page.locator("#tactics button", { hasText: "Initial access" }).click();
  await lists("Initial access", 2);
  await page.locator("#pieces summary").first().click();
  await s.shows("[open] .record", /auth\.log#347[^]*Failed password for postgres/);

  await page.locator(".mark b").first().click();
  await lists("web01", 1);
  await s.shows("[open] .record", /auth\.log#136/);

  await page.click("#graph", { position: await pointOf(page, "address:203.0.113.66") });
  await lists("address 203.0.113.66", 3);
  await page.click("#graph", { position: await pointOf(page, "account:support$", "host:files01") });
  await lists("support\\$ and files01", 1);
  await page.goBack();
  await page.locator("#links button", { hasText: "web01" }).press("Enter");
  await lists("203.0.113.66 and web01", 2);

  await page.getByRole("link", { name: "Activity" }).click();
  await page.selectOption("#tool", "case.add");
  await s.shows("#calls", /^[^\n]*\s+change\s+case.add\s+anonymous\s+Added to a case, from 2 files\s*$/);
  await page.locator("#calls summary").click();
  await page.getByRole("button", { name: "Open the case" }).click();
  await lists("All evidence", 4);
});

scene("the timeline zooms and pans, and a live change or a reload loses nothing", async (s) => {
  const page = await openBreakIn(s);
  const whole = await rangeOf(page);
  const changes = async (act, holds) => {
    const before = await rangeOf(page);
    await act();
    await eventually(async () => assert.ok(holds(before, await rangeOf(page)), String(act)));
  };
  const narrows = (before, after) => after.span < before.span * 0.8;
  const movesOn = (before, after) => after.start > before.start && Math.abs(after.span - before.span) <= 1000;
  await page.hover("#plot");
  await changes(() => page.mouse.wheel(0, -200), narrows);
  const [source, target] = [300, 200].map((x) => ({ x, y: 4 }));
  await changes(() => page.dragAndDrop("#plot", "#plot", { sourcePosition: source, targetPosition: target }), movesOn);
  await changes(() => page.click("#timeline-in"), narrows);
  await changes(() => page.press("#timeline", "ArrowRight"), movesOn);
  await changes(() => page.click("#timeline-fit"), (_, after) => after.span === whole.span);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.press("#timeline", key);
  await changes(() => page.press("#timeline", "+"), narrows);
  await s.shows("[open] .record", /auth\.log#347/);
  await page.waitForURL(/zoom=/);

  const zoomed = await rangeOf(page);
  const node = await pointOf(page, "host:web01");
  await page.click("#graph-in");
  const movedNode = await pointOf(page, "host:web01");
  assert.notDeepEqual(movedNode, node);
  const focused = ["#timeline", "#reasons button", "#tactics :enabled", "#entities button", "#pieces summary"];
  for (const [i, selector] of focused.entries()) {
    const element = await page.locator(selector).first().elementHandle();
    await element.focus();
    await s.add({ note: `note ${i}`, refs: `files01/Security.evtx#${[53, 421, 423, 425, 426][i]}` });
    await s.shows("#notes", new RegExp(`note ${i}`));
    assert.ok(await element.evaluate((one) => one === document.activeElement), `${selector} keeps the focus`);
  }
  assert.deepEqual(await pointOf(page, "host:web01"), movedNode);
  for (const act of [() => {}, () => page.reload()]) {
    await act();
    await s.shows("#case-facts", /9 pieces/);
    await s.shows("[open] .record", /auth\.log#347/);
    assert.equal(await page.locator(".mark[aria-selected=true]").count(), 1);
    assert.deepEqual(await rangeOf(page), zoomed);
  }

  const reads = () => fs.readFileSync(s.log, "utf8").split('"module":"casebook"').length;
  const before = reads();
  for (let n = 0; n < 2; n++) await page.waitForResponse((response) => response.status() === 304);
  assert.equal(reads(), before, "polling leaves no audit record");
});

scene("a crowded, hostile case stays text and fits a phone, and what cannot be read is said", async (s) => {
  const hostile = '<img src=x onerror="window.ran=1">\u202e';
  const line = (i) => JSON.stringify({
    time: i ? new Date(Date.UTC(2026, 2, 14, 0, 0, i)) : undefined, host: `pc${i % 14}`,
    user: i < 3 ? hostile : `user${i}`, message: hostile,
  });
  const numbers = Array.from({ length: 120 }, (_, i) => i);
  fs.writeFileSync(`${s.root}/a.jsonl`, numbers.map(line).join("\n") + "\n");
  const refs = numbers.map((i) => `a.jsonl#${i + 1}`).join();
  const page = await openCase(s, refs, { note: hostile, viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  await s.shows("#graph-note", /the 30 riskiest of \d+ entities/);
  const boxes = await page.$eval("#graph", ({ _cyreg }) => _cyreg.cy.nodes().map((node) => node.boundingBox()));
  const overlap = (a, b) => a !== b && a.x1 + 1 < b.x2 && b.x1 + 1 < a.x2 && a.y1 + 1 < b.y2 && b.y1 + 1 < a.y2;
  assert.ok(!boxes.some((a) => boxes.some((b) => overlap(a, b))), "no node or label covers another");
  await s.shows("#timeline-note", /1 piece with no time · 4 more hosts in one lane/);
  const counts = await page.locator(".mark b").allTextContents();
  assert.equal(counts.reduce((sum, text) => sum + Number(text || 1), 0), 119);

  await page.click("#later");
  await s.shows("#page", /^51 to 100 of 120$/);
  await page.locator("#pieces summary").first().click();
  const asText = /<img src=x onerror="window.ran=1">\\u202e/;
  for (const selector of ["[open] .record", "#notes", "#entities"]) await s.shows(selector, asText);
  assert.equal(await page.locator("main img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.locator("#entities button").first().click();
  assert.ok((await page.locator("#selected").boundingBox()).y < 800, "the evidence comes into view");

  const [name] = fs.readdirSync(`${s.home}/data/cases`).filter((file) => file.endsWith(".case"));
  fs.appendFileSync(`${s.home}/data/cases/${name}`, "no change\n");
  await s.shows("#case-gaps", /Not checked: .*1 change to the case damaged/);
  await s.cordon("case", "delete", "one");
  await s.shows("#case-gaps", /no case .* deleted/);
  assert.ok(await page.isHidden("#case"));
  await page.click("#all-cases");
  await page.getByText("No cases yet").waitFor();
});
