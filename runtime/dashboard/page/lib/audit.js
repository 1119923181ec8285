// What the parts of the Activity tab share: its outcomes and its filters.
"use strict";

const OUTCOMES = {
  ok: { label: "ok", tone: "ok" },
  waited: { label: "waited", tone: "waited" },
  denied: { label: "refused", tone: "denied" },
  error: { label: "error", tone: "failed" },
  timeout: { label: "timeout", tone: "failed" },
  cancelled: { label: "cancelled", tone: "failed" },
  change: { label: "change", tone: "" },
  damaged: { label: "damaged", tone: "denied" },
};

// The tab's values in the place. Period is a number of minutes, or FROM-TO in minutes since 1970. Line is the
// position of a line to show.
const NO_FILTERS = { search: "", tool: "", agent: "", status: "", period: "", line: "" };

// chosenPeriod returns since and until in milliseconds, each where the period has one.
function chosenPeriod() {
  const [, first, second] = place.get("period").match(/^(\d{1,8})(?:-(\d{1,8}))?$/) ?? [];
  if (second) return { since: first * MINUTE_MS, until: second * MINUTE_MS };
  return first ? { since: (Math.floor(Date.now() / MINUTE_MS) - first + 1) * MINUTE_MS } : {};
}

const apiTime = (time) => time && new Date(time).toISOString();

// auditFilter returns the chosen filters as the API takes them.
function auditFilter() {
  const { since, until } = chosenPeriod();
  return {
    search: place.get("search"),
    tool: place.get("tool"),
    agent: place.get("agent"),
    outcome: place.get("status"),
    since: apiTime(since),
    until: apiTime(until),
  };
}

// filterKey changes when the reader changes a filter, but not as time passes.
const filterKey = () => JSON.stringify(Object.keys(NO_FILTERS).map(place.get));
const isFiltered = () => Object.keys(NO_FILTERS).some(place.get);
