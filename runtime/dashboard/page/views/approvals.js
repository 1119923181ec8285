// The calls that wait for a person, in a dock that is on screen on every tab.

// A card that has just appeared or moved ignores clicks for this long.
const SETTLE_MS = 600;
const dock = $("dock");
const list = $("approvals");

let isLive = false;

// Buttons are marked, and not disabled, because a disabled one would lose its focus.
function enable(card) {
  const isReady = isLive && !card.settling && !card.answered;
  for (const button of card.querySelectorAll("button")) button.ariaDisabled = !isReady;
}

function settle(card) {
  clearTimeout(card.settling);
  card.settling = setTimeout(() => {
    card.settling = undefined;
    enable(card);
  }, SETTLE_MS);
}

function tell(text) {
  if (!text) return $("refusal").replaceChildren();
  const dismiss = el("button", "", "Dismiss");
  dismiss.onclick = () => rearrange(() => tell(""));
  $("refusal").replaceChildren(el("span", "", text), dismiss);
}

async function answer(card, id, verb) {
  card.answered = true;
  enable(card);
  try {
    await api(`approvals/${id}/${verb}`, {}, "POST");
    rearrange(() => tell(""));
  } catch (error) {
    card.answered = false;
    const fate = error.status ? "Your answer was not taken" : "It is not known whether your answer was taken";
    rearrange(() => tell(`${fate}: ${error.message}`));
  }
  wake();
}

function cardOf(request) {
  const button = (label, verb) => {
    const node = el("button", verb, label);
    node.onclick = (event) => {
      // The second click of a double click was aimed at whatever was here before.
      if (node.ariaDisabled !== "true" && event.detail < 2) answer(card, request.id, verb);
    };
    return node;
  };
  const asks = request.revoked ? " has been revoked, and so cannot run " : " asks to run ";
  const card = el("div", request.revoked ? "approval revoked" : "approval",
    el("p", "", el("b", "", request.agent), asks, el("b", "", request.tool)),
    facts((request.arguments ?? []).map(({ name, value }) => [name, value])),
    el("small", "", `module ${request.module} (${request.module_digest.slice(0, 12)}) · ` +
      `request ${request.id.slice(0, 8)} · expires at ${clock(request.expires)}`),
    el("div", "answers", button("Deny", "deny"), ...(request.revoked ? [] : [button("Allow once", "allow")])));
  return card;
}

// rearrange makes a change to the dock, and then guards each card that it added or moved.
function rearrange(change) {
  const topOf = (card) => Math.round(card.getBoundingClientRect().top);
  const tops = new Map([...list.children].map((card) => [card, topOf(card)]));
  const hadFocus = dock.contains(document.activeElement);
  const isInUse = dock.matches(":hover, :has(:focus-visible)");
  change();
  const cards = [...list.children];
  $("refusal").hidden = !$("refusal").firstChild;
  dock.hidden = !cards.length && $("refusal").hidden;
  if (!isInUse && cards.some((card) => !tops.has(card))) list.scrollTop = 0;
  if (hadFocus && !dock.contains(document.activeElement)) dock.focus();
  for (const card of cards) {
    if (topOf(card) !== tops.get(card)) settle(card);
    enable(card);
  }
}

async function refresh() {
  const requests = await api("approvals");
  const n = requests.length;
  isLive = true;
  document.title = n ? `(${n}) Cordon` : "Cordon";
  rearrange(() => {
    notice("waiting", n ? `${plural(n, "call")} ${n === 1 ? "needs" : "need"} your approval` : "");
    // The dock grows upwards, so the newest goes on top and the others stay where they are.
    reconcile(list, requests.toReversed(), cardOf);
  });
}

function lost() {
  isLive = false;
  [...list.children].forEach(enable);
}

const wake = poll({ every: 500, refresh, lost });

// The page can scroll clear of the dock.
new ResizeObserver(() => document.documentElement.style.setProperty("--dock", `${dock.offsetHeight}px`)).observe(dock);
