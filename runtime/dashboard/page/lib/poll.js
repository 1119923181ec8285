// Asking the dashboard, again and again, and saying whether the page is live.
"use strict";

// request asks for a path under /api/, leaving out empty parameters. A refusal is thrown with its status. Given the
// ETag of an earlier response, it returns nothing if that still holds.
async function request(path, { query = {}, method = "GET", etag }) {
  const token = new URLSearchParams(location.search).get("token");
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const headers = { Authorization: `Bearer ${token}`, ...(etag && { "If-None-Match": etag }) };
  const response = await fetch(`/api/${path}?${parameters}`, { method, headers }).catch(() => {
    throw new Error("The dashboard has stopped. Run `cordon dashboard` again and open its new link.");
  });
  if (response.ok) return response;
  if (response.status === 304) return undefined;
  throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
}

const api = async (path, query, method) => (await request(path, { query, method })).json();

// poll calls refresh every so many milliseconds while its tab shows, or always if it names none, and at once when the
// place changes. It calls lost when refresh fails or is overdue. Each poll is a loop of its own, so that a slow search
// does not hold up approvals. Patience is the milliseconds after which it is overdue. It returns a function that starts
// the next round early.
const poll = (() => {
  const OVERDUE_MS = 5000;
  const problems = new Map();

  function showHealth() {
    const [problem] = problems.values();
    notice("problem", problem ?? "");
    say("live", problem ? "Not live" : "Live", problem ? "badge denied" : "badge ok");
  }

  async function attempt(refresh, lost, patience) {
    const fail = (message) => {
      problems.set(refresh, message);
      showHealth();
      lost?.();
    };
    const silence = `The dashboard has not answered since ${clock(Date.now(), true)}. Is it suspended?`;
    const overdue = setTimeout(fail, patience, silence);
    try {
      await refresh();
      problems.delete(refresh);
      showHealth();
    } catch (error) {
      fail(error.message);
    }
    clearTimeout(overdue);
  }

  return ({ tab, every, refresh, lost, patience = OVERDUE_MS }) => {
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
        if (!tab || tab === place.tab()) await attempt(refresh, lost, patience);
        else problems.delete(refresh);
        // A costly answer is asked for less often.
        const rest = Math.max(every, Math.min(performance.now() - start, OVERDUE_MS));
        if (!woken) await new Promise((resolve) => setTimeout((endRest = resolve), rest));
      }
    })();
    return wake;
  };
})();
