// The Capabilities tab: what each module reaches, in the running servers or under the policy.

const MEANINGS = {
  "files.list": "See the names, sizes and times of files under the roots, but not their content",
  "files.read": "Read and search the content of files under the roots",
  "files.hash": "Get the digest of a file under the roots, but not its content",
  "data.read": "Read the operator's data sets, such as advisories, threat feeds and rules",
  "system.info": "See a summary of this machine",
  "system.processes": "List the running processes",
  "system.services": "List the services",
  "system.listeners": "List the ports that are listening",
  "system.defender": "See the status of Microsoft Defender",
  "system.autoruns": "List the programs that start by themselves",
  "system.packages": "List the installed packages, and the updates that are pending",
  "system.accounts": "List the local accounts, their groups and who may use sudo, but no passwords or hashes",
  "system.events": "Read this machine's live event logs",
  "net.resolve": "Look up the addresses of the allowed targets, without connecting to them",
  "net.http": "Make HTTP requests to the connectors that it was given, without seeing their credentials",
  "semgrep.scan": "Have Semgrep scan files under the roots. It is a program, and runs outside WebAssembly",
  "workspace.checks": "Read the recorded results of lint, test and build, in source-free mode",
  "vault.read": "Read the calling agent's own secrets",
  "vault.write": "Store and change the calling agent's own secrets",
  "cases.read": "Read the calling agent's own cases, but for evidence from outside the roots",
  "cases.write": "Add notes and evidence to the calling agent's own cases, and never change or remove any",
  "audit.read": "Read the calling agent's own audit records",
  "policy.read": "See the roots, limits, toolsets and grants in force",
};

const POLICY = "policy";

// merged describes a module over some servers: it reaches whatever it reaches in any of them.
function merged(name, servers, underPolicy) {
  const copies = servers.flatMap((server) => server.modules.filter((module) => module.name === name));
  const served = copies.filter((module) => !module.off);
  if (!served.length) {
    const module = copies[0] ?? underPolicy;
    const off = module.off ?? "it is not among what is being served";
    return { ...module, off, holds: module.holds?.map(({ capability }) => ({ capability, off })) };
  }
  const held = served.flatMap((module) => module.holds ?? []);
  const holds = [...new Set(held.map(({ capability }) => capability))].map((capability) => {
    const same = held.filter((holding) => holding.capability === capability);
    const on = same.filter((holding) => !holding.off);
    return on.length ? { capability, reach: [...new Set(on.flatMap((holding) => holding.reach ?? []))] } : same[0];
  });
  // A tool is marked only if no server lets it run unasked.
  const tools = served[0].tools?.map(({ name }) => ({
    name,
    needs_approval: served.every((module) => module.tools?.find((tool) => tool.name === name)?.needs_approval ?? true),
  }));
  const isUnexpected = !underPolicy || underPolicy.off;
  const note = isUnexpected ? "Off under this policy, but served by a server's own flags or until restart" : undefined;
  return { ...served[0], holds, tools, note };
}

function rowsOf({ modules, servers }) {
  if (!servers.length) return modules;
  const names = new Set([...modules, ...servers.flatMap((server) => server.modules)].map((module) => module.name));
  return [...names].map((name) => merged(name, servers, modules.find((module) => module.name === name)));
}

function cellOf(module, capability) {
  const holding = module.holds?.find((held) => held.capability === capability);
  if (!holding) return el("td", "");
  const mark = el("span", holding.off ? "held off" : "held ok");
  mark.role = "img";
  mark.title = visible(`${module.name} holds ${capability}` + (holding.off ? `, but ${holding.off}` : ""));
  return el("td", "", mark, el("code", "", capability));
}

function moduleRow(module, capabilities) {
  const { tools = [], holds = [] } = module;
  const badges = [
    ["", module.toolset ?? "installed"],
    ["plain", module.off && "not served"],
    ["waited", tools.some((tool) => tool.needs_approval) && "needs approval"],
  ].filter(([, text]) => text).map(([tone, text]) => el("span", `badge ${tone}`, text));
  const toolNames = tools.map((tool) => tool.name + (tool.needs_approval ? " (approval)" : "")).join(", ");
  const offReason = module.off ?? holds.find((holding) => holding.off)?.off;
  const summary = el("summary", "", module.name, ...badges,
    el("small", "", toolNames),
    el("small", module.note ? "failed" : "", module.note ?? (offReason ? `Off: ${offReason}` : "")));
  const reaches = holds.map(({ capability, off, reach = [] }) =>
    [capability, off ? `nothing: ${off}` : reach.join(", ")]);
  const heading = el("th", "", el("details", "", summary, facts([...reaches, ["sha256", module.digest]])));
  heading.scope = "row";
  return el("tr", module.off ? "unserved" : "", heading, ...capabilities.map((name) => cellOf(module, name)));
}

function columnOf(capability) {
  const heading = el("th", "", ...(capability ? [el("code", "", capability)] : []));
  heading.title = MEANINGS[capability] ?? "";
  return heading;
}

// chooseServers offers the servers, and returns those chosen. None means the policy.
function chooseServers(servers) {
  const one = servers.filter(({ pid }) => String(pid) === place.get("server"));
  const isPolicy = !servers.length || place.get("server") === POLICY;
  const policy = [POLICY, servers.length ? "A server started now" : "A server started now (none is running)"];
  const each = servers.map(({ pid, started }) => [String(pid), `Process ${pid}, since ${clock(started)}`]);
  const options = servers.length ? [["", plural(servers.length, "running server")], ...each, policy] : [policy];
  offer("server", options, isPolicy ? POLICY : one.length ? place.get("server") : "");
  if (isPolicy) return [];
  return one.length ? one : servers;
}

async function refresh() {
  const { capabilities, modules, servers } = await api("v1/capabilities");
  reconcile($("columns"), ["", ...capabilities], columnOf);
  reconcile($("modules"), rowsOf({ modules, servers: chooseServers(servers) }), (row) => moduleRow(row, capabilities));
  reconcile($("glossary"), capabilities, (name) =>
    el("div", "", el("dt", "", name), el("dd", "", MEANINGS[name] ?? "")));
}

poll({ tab: "capabilities", every: 1000, refresh });
$("server").oninput = () => place.set({ server: $("server").value });
