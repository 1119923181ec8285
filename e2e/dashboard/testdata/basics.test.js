// Uses the dashboard in Chromium as an operator would, while real calls are made.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { scene } = require("./scene");

const hostile = `<script>window.ran=1<script><img src=x onerror="window.ran=1">\u202etxt.exe`;
const shown = hostile.replace("\u202e", "\\u202e");

scene("an operator's first visit", async (s) => {
  const { root } = s;
  const call = (tool, path) => {
    const args = ["call", tool, `path=${path}`, "--root", root];
    const { stdout, stderr } = spawnSync(process.env.SCENE_BINARY, args, { encoding: "utf8", env: s.env });
    return stdout + stderr;
  };
  const page = await s.open({ flags: ["--root", root] });
  const { link } = s;
  const complaints = [], origins = new Set();
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const rows = page.locator("#calls details");
  const rowCount = (n) => page.locator(`#calls:has(> :nth-child(${n}):last-child)`).waitFor();

  await page.reload();
  await page.getByText("No calls yet").waitFor();

  // A call appears within a second. The best of five keeps a busy machine from failing this.
  fs.writeFileSync(`${root}/${hostile}`, "evidence");
  const delays = [];
  for (let n = 1; n <= 5; n++) {
    assert.match(call("hash_file", hostile), /sha256/);
    const start = performance.now();
    await rowCount(n);
    delays.push(Math.round(performance.now() - start));
  }
  console.log(`calls appeared after ${delays.join(", ")} ms`);
  assert.ok(Math.min(...delays) < 1000);

  // A file's name stays text, in the row and in its details.
  assert.equal(await rows.first().locator(".touched").textContent(), `${fs.realpathSync(root)}/${shown}`);
  await rows.first().locator("summary").click();
  await rows.first().locator("dd").getByText(shown, { exact: true }).first().waitFor();
  await page.mouse.move(0, 0);

  // Filters, the totals and the chart.
  assert.match(call("hash_file", "../outside"), /denied/);
  await rowCount(6);
  await page.locator("#total:text-is('6')").waitFor();
  await page.locator("#bars i.denied").waitFor();
  await page.selectOption("#status", "denied");
  await rowCount(1);
  await page.locator("#total:text-is('1')").waitFor();
  await page.locator("#bars button:enabled").click();
  await page.selectOption("#agent", "anonymous");
  await page.selectOption("#tool", "hash_file");
  assert.match(await rows.textContent(), /outside/);
  await page.reload();
  for (const filter of ["#status", "#agent", "#tool", "#period"]) await page.selectOption(filter, "");
  await rowCount(6);
  await page.locator("#chain:text-is('Intact')").waitFor();

  // Allowing lets the call run once; denying refuses it.
  const answer = async (button) => {
    assert.match(call("read_text_file", hostile), /pending/);
    assert.equal(await page.locator(".approval dd").textContent(), JSON.stringify(hostile).replace("\u202e", "\\u202e"));
    await page.getByRole("button", { name: button }).click();
    await page.locator(".approval").waitFor({ state: "detached" });
    return call("read_text_file", hostile);
  };
  assert.match(await answer("Allow once"), /evidence/);
  assert.match(await answer("Deny"), /a person denied/);

  await page.setViewportSize({ width: 360, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, "a narrow page does not scroll sideways");

  await page.getByRole("link", { name: "Capabilities" }).click();
  await page.getByTitle("hash holds files.hash", { exact: true }).waitFor();
  assert.equal(await page.getByTitle(/^hash holds/).count(), 1);

  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.equal(await page.locator("main script, main img").count(), 0);
  assert.deepEqual(complaints, []);
  assert.deepEqual([...origins], [new URL(link).origin]);
});
