// Asking the dashboard, again and again, and saying whether the page is live.
"use strict";

// api asks for a path under /api/, leaving out empty parameters. A refusal is thrown with its status.
async function api(path, query = {}, method = "GET") {
  const token = new URLSearchParams(location.search).get("token");
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}?${parameters}`, { method, headers }).catch(() => {
    throw new Error("The dashboard has stopped. Run `cordon dashboard` again and open its new link.");
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
}

// poll calls refresh every so many milliseconds while its tab shows, or always if it names none, and at once when the
// place changes. It calls lost when refresh fails or is overdue. Each poll is a loop of its own, so that a slow search
// does not hold up approvals. It returns a function that starts the next round early.
const poll = (() => {
  const OVERDUE_MS = 5000;
  const problems = new Map();

  function showHealth() {
    const [problem] = problems.values();
    notice("problem", problem ?? "");
    say("live", problem ? "Not live" : "Live", problem ? "badge denied" : "badge ok");
  }

  async function attempt(refresh, lost) {
    const fail = (message) => {
      problems.set(refresh, message);
      showHealth();
      lost?.();
    };
    const silence = `The dashboard has not answered since ${clock(Date.now(), true)}. Is it suspended?`;
    const overdue = setTimeout(fail, OVERDUE_MS, silence);
    try {
      await refresh();
      problems.delete(refresh);
      showHealth();
    } catch (error) {
      fail(error.message);
    }
    clearTimeout(overdue);
  }

  return ({ tab, every, refresh, lost }) => {
    let woken = false;
    let endRest = () => {};
    const wake = () => {
      woken = true;
      endRest();
    };
    place.onChange(wake);
    (async () => {
      for (;;) {
        const start = performance.now();
        woken = false;
        if (!tab || tab === place.tab()) await attempt(refresh, lost);
        else problems.delete(refresh);
        // A costly answer is asked for less often.
        const rest = Math.max(every, Math.min(performance.now() - start, OVERDUE_MS));
        if (!woken) await new Promise((resolve) => setTimeout((endRest = resolve), rest));
      }
    })();
    return wake;
  };
})();
