const assert = require("node:assert/strict");
const { eventually, scene, times } = require("./scene");

const minutesAgo = (n) => new Date(Date.now() - n * 60000);

scene("the chart is one tab stop, and keeps focus and clicks under traffic", async (s) => {
  s.seed([9, 7, 7, 5].map((n) => ({ timestamp: minutesAgo(n) })));
  await s.startTraffic();
  const page = await s.open();
  const bar = await page.locator("#bars button:has(i)").first().elementHandle();
  await bar.focus();
  await s.moreCalls(2);
  assert.ok(await bar.evaluate((button) => button === document.activeElement), "the bar keeps its focus");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.locator("#bars :focus").getAttribute("title"), /2 ok/);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("#bars :focus").count(), 0);

  await bar.hover();
  await page.mouse.down();
  await s.moreCalls(2);
  await page.mouse.up();
  await s.lists(1);
});

scene("rows stay put under the pointer, and catch up when it leaves", async (s) => {
  await s.startTraffic();
  await s.server.call("hash_file", { path: "../aimed-at" });
  const page = await s.open({ viewport: { width: 1200, height: 1600 } });
  await page.locator("#calls > details").first().hover();
  await page.mouse.down();
  const under = await page.locator("#calls > details:hover").elementHandle();
  await s.moreCalls(3);
  await page.mouse.up();
  assert.ok(await under.evaluate((row) => row.open), "the click opens the row that it began on");
  await s.shows("#newer", /new record/);
  await page.mouse.move(0, 0);
  await s.stopTraffic();
  await s.lists((await s.cordon("audit", "tail", "-n", "1000")).split("\n").length);
});

scene("a row says why, and who in full", async (s) => {
  const agent = "lmstudio-analyst-alice";
  s.seed([{ agent, status: "denied" }, { agent: "lmstudio-analyst-bob" }]);
  await s.startTraffic();
  await s.server.call("hash_file", { path: "../outside" });
  const page = await s.open();
  await s.shows("#calls > details:has-text('../outside')", /outside the allowed roots/);
  await s.stopTraffic();
  const row = page.locator("#calls > details", { hasText: agent });
  for (const width of [1280, 900, 390]) {
    await page.setViewportSize({ width, height: 800 });
    assert.ok(await row.locator(".agent").evaluate((cell) => cell.scrollWidth <= cell.clientWidth), `at ${width}`);
  }
  assert.match(await row.innerText(), /module itself refused/);
  await row.locator("summary").click();
  await row.locator("dd").getByText(agent, { exact: true }).waitFor();
});

scene("changes name their subject and can be filtered, and a call that waited is not refused", async (s) => {
  const [access_token] = (await s.cordon("agent", "add", "alice")).match(/cordon_\w+/);
  await s.startTraffic();
  const page = await s.open();
  const read = () => s.server.call("read_text_file", { path: "traffic.txt", access_token });
  await s.cordon("approvals", "allow", (await read()).match(/id is (\w+)/)[1]);
  assert.match(await read(), /evidence/);
  await s.moreCalls(3);
  assert.equal(await page.textContent("#denied"), "0");
  await s.shows("#calls > details:has-text('approval.allow')", /alice.*read_text_file/);
  await s.shows("#calls > details:has-text('agent.add')", /alice/);

  const tools = (...names) =>
    eventually(async () => assert.deepEqual(await page.locator("#calls .tool").allTextContents(), names));
  await page.selectOption("#status", "change");
  await page.selectOption("#agent", "alice");
  await tools("approval.use", "approval.allow", "approval.request", "agent.add");
  await page.selectOption("#agent", "operator");
  await tools("approval.allow", "agent.add");
  await page.selectOption("#tool", "agent.add");
  await tools("agent.add");
});

scene("a reload keeps the tab and the filters, and the token stays where it was", async (s) => {
  const secret = { status: "denied", details: { refused: ["HR/Pay & Bonus.xlsx"] } };
  s.seed([secret, ...times(150), { details: { touched: ["/a", "/hr/pay & bonus.csv"] } }, secret]);
  await s.startTraffic();
  const page = await s.open();
  await page.selectOption("#agent", "seeded");
  await page.selectOption("#period", "60");
  await page.reload();
  assert.deepEqual([await page.inputValue("#agent"), await page.inputValue("#period")], ["seeded", "60"]);
  await page.fill("#search", "hr/pay & b");
  await s.lists(3);
  await page.selectOption("#status", "denied");
  await page.getByRole("link", { name: "Capabilities" }).click();
  await page.locator("#matrix").waitFor();
  await page.reload();
  await page.locator("#matrix").waitFor();
  await page.getByRole("link", { name: "Activity" }).click();
  await s.lists(2);
  assert.equal(await page.inputValue("#search"), "hr/pay & b");

  const { search, hash } = new URL(page.url());
  assert.equal(search, new URL(s.link).search);
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]));
  assert.ok(!(hash + stored).includes(new URLSearchParams(search).get("token")));
});

scene("days start at local midnight, on both sides of a change of the clocks", async (s) => {
  // New York is at -04:00 until 3 November 2024, and at -05:00 after.
  const stamps = ["10-01T23:59:00-04:00", "10-02T00:01:00-04:00", "11-10T00:01:00-05:00", "11-10T23:59:00-05:00"];
  s.seed(stamps.map((stamp) => ({ timestamp: new Date(`2024-${stamp}`) })));
  await s.startTraffic();
  const page = await s.open({ timezoneId: "America/New_York", now: new Date("2024-11-20T12:00:00Z") });
  await eventually(async () => {
    const titles = await page.locator("#bars button:has(i)").evaluateAll((bars) => bars.map((bar) => bar.title));
    assert.deepEqual(titles.map((title) => title.split(",")[0]), [
      "Oct 1 00:00 – Oct 2 00:00: 1 ok",
      "Oct 2 00:00 – Oct 3 00:00: 1 ok",
      "Nov 10 00:00 – Nov 11 00:00: 2 ok",
    ]);
  });
});
