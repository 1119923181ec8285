// The audit chain's tile, and the notice on every tab when it does not hold.

const STATES = {
  checking: ["Checking…", ""],
  intact: ["Intact", "ok"],
  broken: ["Broken", "denied"],
  unreadable: ["Unreadable", "failed"],
};

function noteOf(chain) {
  if (chain.state === "checking") return "";
  if (chain.state !== "intact") return `checked at ${clock(chain.checked, true)}`;
  return [
    `${plural(chain.records, "record")} at ${clock(chain.checked, true)}`,
    chain.first > 1 && `begins at record ${count(chain.first)}`,
    chain.torn_count && `${count(chain.torn_count)} torn by a crash`,
    chain.foreign && `${plural(chain.foreign.length, "other log")} set aside`,
  ].filter(Boolean).join(" · ");
}

async function refresh() {
  const chain = await api("v1/audit/chain");
  const [label, tone] = STATES[chain.state];
  say("chain", label, chain.state === "intact" && chain.torn_count ? "failed" : tone);
  say("chain-note", noteOf(chain));
  say("chain-problem", `The audit chain is ${chain.state}: ${chain.problem}.`);
  $("broken").hidden = !chain.problem;
  $("show-record").hidden = !chain.position;
  $("show-record").onclick = () => place.set({ ...NO_FILTERS, line: chain.position }, "activity");
}

poll({ every: 500, refresh, lost: () => say("chain", "Unknown", "") });
