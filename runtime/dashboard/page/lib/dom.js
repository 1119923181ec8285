// Building and updating elements. All content enters the page through these, as text nodes.
"use strict";

const $ = (id) => document.getElementById(id);

// Characters that would hide or reorder text are shown as escapes.
const visible = (text) =>
  String(text).replace(/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (found) =>
    found.split("").map((unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0")).join(""));

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.map((child) => (child instanceof Node ? child : visible(child))));
  return node;
}

function say(id, text, className) {
  if ($(id).textContent !== visible(text)) $(id).textContent = visible(text);
  if (className !== undefined) $(id).className = className;
}

// notice is say for an element that hides when it has no text.
function notice(id, text) {
  say(id, text);
  $(id).hidden = !text;
}

const facts = (pairs) => el("dl", "", ...pairs.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]));

// reconcile gives parent one child for each item, in order, and returns them. A child whose key is still wanted is
// left in place, so that it keeps its focus and any click under way. Use it for whatever a poll redraws.
function reconcile(parent, items, build, keyOf = (item) => JSON.stringify(item)) {
  const keys = items.map((item) => keyOf(item));
  const wanted = new Set(keys);
  const kept = new Map();
  for (const child of [...parent.children]) {
    if (wanted.has(child.key) && !kept.has(child.key)) kept.set(child.key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  return items.map((item, i) => {
    const child = kept.get(keys[i]) ?? Object.assign(build(item), { key: keys[i] });
    kept.delete(keys[i]);
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
    return child;
  });
}

// offer sets a select's options, which are [value, label], and its value, which is offered even if it is not listed.
function offer(id, options, value) {
  const all = options.some(([listed]) => listed === value) ? options : [...options, [value, value]];
  reconcile($(id), all, ([listed, label]) => new Option(visible(label), listed));
  if ($(id).value !== value) $(id).value = value;
}
