// Opens each HTML report of a folder in Chromium, as the one who was sent it would.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, folder] = process.argv.slice(2);
const linkTo = (name) => pathToFileURL(`${folder}/${name}.html`).href;
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

// faults runs in the page.
function faults() {
  const found = [];
  if (window.ran) found.push("a script ran");
  if (document.querySelector("script, img, [onload], [onerror], [onfocus]")) found.push("text became markup");
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  for (const link of document.querySelectorAll("a")) {
    const target = link.getAttribute("href");
    if (!/^#e\d+$/.test(target) || !document.querySelector(target)) found.push(`a link leads to ${target}`);
  }
  for (const label of document.querySelectorAll(".graph .name")) {
    const box = label.getBoundingClientRect(), frame = label.ownerSVGElement.getBoundingClientRect();
    if (box.left < frame.left || box.right > frame.right) found.push(`${label.textContent} is cut off`);
  }
  return found;
}

async function isSound(page, name) {
  const complaints = [], requests = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(linkTo(name));
  await page.evaluate(() => document.querySelectorAll("details").forEach((record) => { record.open = true; }));
  for (const width of [1200, 360]) {
    await page.setViewportSize({ width, height: 800 });
    assert.deepEqual(await page.evaluate(faults), [], `${name} at ${width}`);
    assert.equal(await page.locator(".graph:visible").count(), name === "empty" ? 0 : 1);
  }
  assert.deepEqual(complaints, []);
  assert.deepEqual(requests, [linkTo(name)]);
}

async function tellsTheStory(page) {
  await page.goto(linkTo("lab"));
  await page.locator("#timeline circle.high").last().click();
  const piece = page.locator("article:target");
  assert.match(await piece.innerText(), /high rule: [^]*#\d+\nSHA-256 of the file: [0-9a-f]{64}/);

  const light = await background(page);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(page), light);
  const fieldShows = () => piece.locator("dd").first().evaluate((field) => field.checkVisibility());
  assert.equal(await fieldShows(), false);
  await page.emulateMedia({ media: "print" });
  assert.equal(await background(page), light, "paper is light");
  assert.equal(await fieldShows(), true, "records are printed");
}

async function policyStopsAScript(page) {
  await page.goto(linkTo("hostile"));
  await page.getByText(`<script>window.ran=1</script>`).locator("visible=true").first().waitFor();
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
  });
  assert.equal(await page.evaluate(() => window.ran), undefined);
}

(async () => {
  const browser = await chromium.launch({ executablePath });
  try {
    for (const name of ["lab", "hostile", "odd", "empty", "damaged"]) await isSound(await browser.newPage(), name);
    await tellsTheStory(await browser.newPage());
    await policyStopsAScript(await browser.newPage());
  } finally {
    await browser.close();
  }
})();
