// Numbers and times, in the browser's language and time zone.
"use strict";

const MINUTE_MS = 60000;

const count = (n) => n.toLocaleString();
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

// day leaves out the year if it is this one.
function day(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString([], { year, month: "short", day: "numeric" });
}

// clock leaves out the day if it is today.
function clock(time, withSeconds) {
  const date = new Date(time);
  const second = withSeconds ? "2-digit" : undefined;
  const text = date.toLocaleTimeString([], { hourCycle: "h23", hour: "2-digit", minute: "2-digit", second });
  return date.toDateString() === new Date().toDateString() ? text : `${day(date)} ${text}`;
}

const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);
