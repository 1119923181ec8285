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

// utc gives a time as a case's reports do, whatever the browser's zone: 2026-03-14 01:40:29. A log may give a year
// that the browser cannot read, which is left as it is.
const utc = (time) => (new Date(time).toJSON() ?? String(time)).replace(/T(.{8}).*/, " $1");

// utcRange leaves out the second day if it is the first.
function utcRange(from, to) {
  const [first, last] = [utc(from), utc(to)];
  if (first === last) return `${first} UTC`;
  return `${first} to ${last.replace(first.split(" ")[0] + " ", "")} UTC`;
}
