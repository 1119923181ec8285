// Times the Cases tab in Chromium. Its arguments are the browser's path, and the link of a dashboard with one case.
const { chromium } = require("playwright-core");

// timeClick runs in the page. It returns the milliseconds from a click to the frame in which a selector matches.
async function timeClick([target, awaited]) {
  const start = performance.now();
  document.querySelector(target).click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(awaited));
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}

async function main(executablePath, link) {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  await page.goto(`${link}#cases`);
  await page.waitForSelector(".case-row");
  console.log("| with 10,000 entries | from click to frame |\n|---|---|");
  // Each step has its clicks, and gives their median.
  const numbers = [1, 2, 3, 4, 5];
  for (const [label, clicks] of [
    ["open the case", [[".case-row", "#entities button"]]],
    ["zoom the timeline", numbers.map(() => ["#timeline-in", ".mark"])],
    ["select an entity", numbers.map((n) => [`#entities > :nth-child(${n})`, "#links button"])],
    ["open a record", numbers.map((n) => [`#pieces > :nth-child(${n}) summary`, `#pieces > :nth-child(${n}) dl`])],
  ]) {
    const times = [];
    for (const click of clicks) times.push(await page.evaluate(timeClick, click));
    console.log(`| ${label} | ${Math.round(times.sort((a, b) => a - b)[times.length >> 1])} ms |`);
  }
  await browser.close();
}

main(...process.argv.slice(2));
