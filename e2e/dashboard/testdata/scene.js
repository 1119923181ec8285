// A scene is one test's state folder, dashboard, stdio servers and browser page.
const assert = require("node:assert/strict");
const { execFile, spawn } = require("node:child_process");
const { createHash } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const readline = require("node:readline");
const { after, test } = require("node:test");
const { setTimeout: pause } = require("node:timers/promises");
const { promisify } = require("node:util");
const { chromium } = require("playwright-core");

const { CORDON_HOME, SCENE_BINARY, SCENE_CHROMIUM, SCENE_FOLDER } = process.env;
const PATIENCE_MS = Number(process.env.SCENE_PATIENCE_MS ?? 45000);
const TRAFFIC_MS = 300;
const POLICY = "[approvals]\nrequire = ['read_text_file']\nwait_seconds = 0\n";

const launched = chromium.launch({ executablePath: SCENE_CHROMIUM });
after(async () => (await launched).close());

// eventually repeats check until it throws no more.
async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

// A Server is `cordon serve` with a client on its stdio.
class Server {
  #replies = new Map();
  #lastID = 0;

  constructor(child) {
    this.child = child;
    readline.createInterface(child.stdout).on("line", (line) => {
      const message = JSON.parse(line);
      this.#replies.get(message.id)?.(message);
    });
  }

  send(message) {
    this.child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  request(method, params) {
    const id = ++this.#lastID;
    this.send({ id, method, params });
    return new Promise((resolve) => this.#replies.set(id, resolve));
  }

  async call(name, args) {
    const { result, error } = await this.request("tools/call", { name, arguments: args });
    return error?.message ?? result.content[0].text;
  }
}

class Scene {
  #children = [];
  #traffic;
  // complaints are the page's uncaught errors and breaches of its content security policy.
  complaints = [];

  constructor() {
    const folder = fs.realpathSync(fs.mkdtempSync(`${SCENE_FOLDER}/scene-`));
    this.home = `${folder}/state`;
    this.root = `${folder}/root`;
    this.log = `${this.home}/data/audit.jsonl`;
    this.env = { ...process.env, CORDON_HOME: this.home };
    fs.mkdirSync(`${this.home}/data`, { recursive: true, mode: 0o700 });
    fs.mkdirSync(this.root);
    fs.symlinkSync(fs.realpathSync(`${CORDON_HOME}/cache`), `${this.home}/cache`);
    fs.writeFileSync(`${this.root}/traffic.txt`, "evidence");
    this.policy("");
  }

  policy(more) {
    fs.writeFileSync(`${this.home}/policy.toml`, POLICY + more);
  }

  async cordon(...args) {
    return (await promisify(execFile)(SCENE_BINARY, args, { env: this.env })).stdout.trim();
  }

  #start(args) {
    const child = spawn(SCENE_BINARY, args, { env: this.env, stdio: ["pipe", "pipe", "ignore"] });
    this.#children.push({ child, exited: once(child, "exit") });
    return child;
  }

  async serve(flags = ["--root", this.root]) {
    const server = new Server(this.#start(["serve", ...flags]));
    const clientInfo = { name: "test", version: "1" };
    await server.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    server.send({ method: "notifications/initialized" });
    return server;
  }

  // startTraffic has this.server make about three calls a second.
  async startTraffic() {
    this.server ??= await this.serve();
    const call = () => this.server.call("hash_file", { path: "traffic.txt" });
    await call();
    const traffic = { on: true };
    traffic.ended = (async () => {
      for (; traffic.on; await pause(TRAFFIC_MS)) await call();
    })();
    this.#traffic = traffic;
  }

  async stopTraffic() {
    if (!this.#traffic) return;
    this.#traffic.on = false;
    await this.#traffic.ended;
  }

  // seed writes an intact log before any server starts: a file for each list of records, the last being the live one.
  seed(...files) {
    let seq = 0;
    let prev = "0".repeat(64);
    let follows;
    for (const [i, records] of files.entries()) {
      const suffix = i === files.length - 1 ? "" : "." + String(i + 1).padStart(6, "0");
      const lines = records.map((record) => {
        const usual = { timestamp: new Date(), agent: "seeded", tool: "hash_file", status: "ok", details: {} };
        const body = JSON.stringify({ v: 1, seq: ++seq, ...usual, duration_ms: 1, ...record, follows, prev });
        follows = undefined;
        prev = createHash("sha256").update(body.slice(0, -1)).digest("hex");
        return `${body.slice(0, -1)},"sum":"${prev}"}\n`;
      });
      fs.writeFileSync(this.log + suffix, lines.join(""));
      follows = "audit.jsonl" + suffix;
    }
  }

  // open starts the dashboard and opens its link. The page's clock starts at now, if that is given.
  async open({ flags = [], now, ...options } = {}) {
    this.dashboard = this.#start(["dashboard", ...flags]);
    [this.link] = await once(readline.createInterface(this.dashboard.stdout), "line");
    this.page = await (await launched).newPage({ locale: "en-US", reducedMotion: "reduce", ...options });
    this.page.setDefaultTimeout(PATIENCE_MS);
    this.page.on("pageerror", (error) => this.complaints.push(error.message));
    this.page.on("console", (message) => {
      if (!message.text().startsWith("Failed to load resource")) this.complaints.push(message.text());
    });
    if (now) await this.page.clock.setFixedTime(now);
    await this.page.goto(this.link);
    return this.page;
  }

  // shows waits until the first element that selector finds has text that matches.
  shows(selector, pattern) {
    return eventually(async () => assert.match(await this.page.locator(selector).first().innerText(), pattern));
  }

  async total() {
    return Number((await this.page.textContent("#total")).replaceAll(",", ""));
  }

  // moreCalls waits until the page has counted n more calls.
  async moreCalls(n) {
    await this.shows("#total", /\d/);
    const before = await this.total();
    await eventually(async () => assert.ok((await this.total()) >= before + n));
  }

  // lists waits until the total and the list both have n calls.
  lists(n) {
    return eventually(async () => {
      const rows = await this.page.locator("#calls > details:not(.change, .damaged)").count();
      assert.deepEqual({ total: await this.total(), rows }, { total: n, rows: n });
    });
  }

  async close() {
    await this.stopTraffic();
    await this.page?.close();
    for (const { child, exited } of this.#children) {
      child.kill("SIGKILL");
      await exited;
    }
  }
}

function scene(name, play) {
  test(name, async () => {
    const s = new Scene();
    try {
      await play(s);
      assert.deepEqual(s.complaints, []);
    } finally {
      await s.close();
    }
  });
}

const times = (n, record = {}) => Array.from({ length: n }, () => record);

module.exports = { eventually, scene, times };
