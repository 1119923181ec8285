const assert = require("node:assert/strict");
const { eventually, scene } = require("./scene");

async function openTab(s, options) {
  const page = await s.open(options);
  await page.getByRole("link", { name: "Capabilities" }).click();
  return page;
}

const held = (page) => page.getByTitle("hash holds files.hash", { exact: true });

scene("a module with no root does not show as holding files", async (s) => {
  s.server = await s.serve([]);
  await s.startTraffic();
  const page = await openTab(s);
  await page.getByTitle(/^hash holds files.hash, but .*no root/).waitFor();
});

scene("a module is on for as long as a running server serves it", async (s) => {
  await s.startTraffic();
  s.policy("[modules.hash]\ndisabled = true\n");
  const page = await openTab(s, { flags: ["--root", s.root] });
  await held(page).waitFor();
  await s.shows("#matrix tr:has([title^='hash holds'])", /until restart/);
  await s.stopTraffic();
  s.server.child.kill("SIGKILL");
  await page.getByTitle(/^hash holds files.hash, but /).waitFor();
});

scene("an added module shows without a reload, and an open row stays open", async (s) => {
  await s.startTraffic();
  const page = await openTab(s);
  await held(page).waitFor();
  await s.cordon("module", "add", process.env.SCENE_MODULE, "--yes");
  await s.shows("#matrix", /late/);
  const row = page.locator("#matrix tr:has([title^='hash holds'])");
  await row.locator("summary").click();
  await s.cordon("module", "remove", "late");
  await eventually(async () => assert.doesNotMatch(await page.innerText("#matrix"), /\blate\b/));
  await row.locator("dd", { hasText: s.root }).waitFor();
});

scene("every column is explained, and a phone shows all that is held", async (s) => {
  await s.startTraffic();
  const page = await openTab(s, { viewport: { width: 390, height: 800 } });
  await held(page).waitFor();
  const offScreen = await page.locator("#matrix .held").evaluateAll((marks) =>
    marks.filter((mark) => !mark.offsetWidth || mark.getBoundingClientRect().right > innerWidth).length);
  assert.equal(offScreen, 0);
  await s.shows("#matrix td:has([title^='hash holds'])", /files\.hash/);
  assert.doesNotMatch(await page.innerText("#matrix"), /casebook|operator/, "no server offers the operator's module");

  const columns = await page.locator("#matrix thead code").allTextContents();
  assert.deepEqual(await page.locator("#glossary dt").allTextContents(), columns);
  const meanings = await page.locator("#glossary dd").allTextContents();
  assert.deepEqual(columns.filter((_, i) => !meanings[i]), [], "add these to MEANINGS in views/capabilities.js");
});

scene("a server's own flags count, in source-free mode too", async (s) => {
  await s.startTraffic();
  await s.serve(["--workspace", s.root]);
  const page = await openTab(s);
  await held(page).waitFor();
  await page.getByTitle("workspace holds files.list", { exact: true }).waitFor();
  await page.selectOption("#server", "policy");
  await page.getByTitle(/^workspace holds files.list, but /).waitFor();
});
