const assert = require("node:assert/strict");
const fs = require("node:fs");
const { eventually, scene, times } = require("./scene");

const ask = (s, args = {}) => s.server.call("read_text_file", { path: "traffic.txt", ...args });
const allowButtons = (page) => page.getByRole("button", { name: "Allow once" });

async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

scene("a card keeps its focus, and shows it, while others arrive", async (s) => {
  await s.startTraffic();
  const page = await s.open();
  await ask(s);
  await page.getByRole("button", { name: "Deny", disabled: false }).focus();
  await page.keyboard.press("Tab");
  const allow = await allowButtons(page).elementHandle();
  const ringShows = await allow.evaluate((button) => {
    const style = getComputedStyle(button);
    const standsOut = parseFloat(style.outlineOffset) > 0 || style.outlineColor !== style.backgroundColor;
    return style.outlineStyle !== "none" && standsOut;
  });
  await ask(s, { path: "second.txt" });
  await allowButtons(page).nth(1).waitFor();
  await s.moreCalls(2);
  const focused = await allow.evaluate((button) => button === document.activeElement);
  assert.deepEqual({ ringShows, focused }, { ringShows: true, focused: true });
});

scene("a double click gives one answer, to one call", async (s) => {
  await s.startTraffic();
  const page = await s.open();
  const answers = [];
  page.on("request", (request) => request.method() === "POST" && answers.push(request.url()));
  await ask(s, { path: "other.txt" });
  await ask(s);
  await allowButtons(page).nth(1).waitFor();
  const card = page.locator(".approval", { hasText: "traffic.txt" });
  await allowButtons(card).dblclick();
  await card.waitFor({ state: "detached" });
  assert.equal(answers.length, 1);
  assert.equal(await page.isVisible("#refusal"), false);
  assert.match(await ask(s), /evidence/);

  // The second half of a slow double click may land on the card that took the first one's place.
  await allowButtons(page).click({ trial: true });
  await page.mouse.move(...(await centreOf(allowButtons(page))));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await s.moreCalls(2);
  assert.equal(answers.length, 1);
});

scene("a new request is on screen, wherever the page is scrolled to", async (s) => {
  s.seed(times(90));
  await s.startTraffic();
  const page = await s.open({ viewport: { width: 390, height: 700 } });
  await page.locator("#calls > details").nth(80).scrollIntoViewIfNeeded();
  for (const path of ["1.txt", "2.txt", "3.txt", "4.txt"]) {
    await ask(s, { path });
    const card = page.locator(".approval", { hasText: path });
    const [x, y] = await centreOf(allowButtons(card));
    const found = await page.evaluate(([x, y]) => document.elementFromPoint(x, y)?.textContent, [x, y]);
    assert.equal(found, "Allow once", path);
  }
});

scene("a revoked agent's card offers no Allow", async (s) => {
  const [access_token] = (await s.cordon("agent", "add", "alice")).match(/cordon_\w+/);
  await s.startTraffic();
  const page = await s.open();
  await ask(s, { access_token });
  await allowButtons(page).waitFor();
  await s.cordon("agent", "revoke", "alice");
  await allowButtons(page).waitFor({ state: "hidden" });
  await s.shows(".approval", /revoked/);
  await page.getByRole("button", { name: "Deny" }).click();
  await page.locator(".approval").waitFor({ state: "detached" });
});

scene("a suspended dashboard is not live", async (s) => {
  await s.startTraffic();
  const page = await s.open();
  await ask(s);
  await s.shows("#chain", /Intact/);
  await allowButtons(page).click({ trial: true });
  s.dashboard.kill("SIGSTOP");
  await s.shows("#live", /Not live/);
  await s.shows("#chain", /Unknown/);
  await eventually(async () => assert.equal(await allowButtons(page).isEnabled(), false));
  s.dashboard.kill("SIGCONT");
  await s.shows("#live", /^Live/);
  await s.shows("#chain", /Intact/);
});

scene("without its key the dashboard is not live, and with a new one it answers old and new servers", async (s) => {
  await s.startTraffic();
  const page = await s.open();
  await ask(s, { path: "before.txt" });
  await s.shows("#live", /^Live/);
  fs.rmSync(`${s.home}/decisions/key-v1`);
  await s.shows("#live", /Not live/);
  await s.shows("#problem", /key-v1/);
  const newer = await s.serve();
  await newer.call("read_text_file", { path: "newer.txt" });
  await ask(s);
  await s.shows("#live", /^Live/);
  await eventually(async () => assert.equal(await allowButtons(page).count(), 2));
  const card = page.locator(".approval", { hasText: "traffic.txt" });
  await allowButtons(card).click();
  await card.waitFor({ state: "detached" });
  assert.match(await ask(s), /evidence/);
});
