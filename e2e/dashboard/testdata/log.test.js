const assert = require("node:assert/strict");
const fs = require("node:fs");
const { scene, times } = require("./scene");

// edit changes one line of a file, counted from 1.
function edit(file, number, from, to) {
  const lines = fs.readFileSync(file, "utf8").split("\n");
  assert.match(lines[number - 1], from);
  lines[number - 1] = lines[number - 1].replace(from, to);
  fs.writeFileSync(`${file}-draft`, lines.join("\n"));
  fs.renameSync(`${file}-draft`, file);
}

scene("a log that is emptied or begun again while watched is not intact", async (s) => {
  s.seed(times(5018));
  await s.open();
  await s.shows("#chain-note", /5,018 records/);
  fs.truncateSync(s.log);
  await s.shows("#chain", /Broken/);
  await s.shows("#chain-problem", /5018/);
  await s.lists(0);

  // A new chain that has grown past the old one's length is still not the old one.
  s.seed(times(5030, { agent: "forged" }));
  await s.startTraffic();
  await s.shows("#chain-problem", /record 5018 .*log was replaced/);
});

scene("a broken chain leads to its record, even one that cannot be read", async (s) => {
  s.seed([...times(40), { details: { path: "/edited" } }, ...times(300)], times(300));
  await s.startTraffic();
  const page = await s.open();
  await s.shows("#chain", /Intact/);
  edit(`${s.log}.000001`, 41, /"ok"/, '"denied"');
  await s.shows("#chain", /Broken/);
  await page.getByRole("button", { name: "Show the record" }).click();
  await s.shows("#calls > .marked[open]", /\/edited/);
  edit(`${s.log}.000001`, 7, /^.*$/, "scribbled over");
  await s.shows("#chain-problem", /line 7/);
  await page.getByRole("button", { name: "Show the record" }).click();
  await s.shows("#calls > .marked[open]", /scribbled over/);
});

scene("totals agree with the list after archiving", async (s) => {
  s.seed(times(30), times(20), times(10));
  await s.startTraffic();
  const page = await s.open();
  await page.selectOption("#agent", "seeded");
  await s.lists(60);
  await s.shows("#chain", /Intact/);
  fs.renameSync(`${s.log}.000001`, `${s.root}/archived`);
  await s.lists(30);
  await s.shows("#chain-note", /begins at record 31/);
  await s.shows("#chain", /Intact/);
});

scene("totals agree with the list after each kind of edit", async (s) => {
  s.seed(times(20), times(5));
  await s.startTraffic();
  const page = await s.open();
  await page.selectOption("#agent", "seeded");
  await page.selectOption("#period", "60");
  await page.selectOption("#status", "ok");
  await s.lists(25);
  const file = `${s.log}.000001`;
  edit(file, 10, /"timestamp":"2/, '"timestamp":"1');
  await s.lists(24);
  edit(file, 11, /"ok"/, '"no"');
  await s.lists(23);
  edit(file, 12, /"seq":12/, '"seq":0');
  edit(file, 13, /"seq":13/, '"seq":999999');
  edit(file, 14, /"ok"/, '"denied"');
  await s.lists(22);

  // A number from the future does not hide the calls that follow.
  await page.selectOption("#status", "denied");
  await page.selectOption("#agent", "");
  await s.lists(1);
  await s.server.call("hash_file", { path: "../outside" });
  await s.lists(2);
});

scene("rows leave the list as the last 15 minutes move on", async (s) => {
  const now = Date.now();
  s.seed([...times(3, { timestamp: new Date(now - 12 * 60000) }), ...times(2)]);
  await s.startTraffic();
  const page = await s.open({ now });
  await page.selectOption("#agent", "seeded");
  await page.selectOption("#period", "15");
  await s.lists(5);
  await page.clock.setFixedTime(now + 5 * 60000);
  await s.lists(2);
});
