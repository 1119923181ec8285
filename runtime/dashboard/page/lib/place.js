// Where the reader is: the URL's fragment, #TAB?NAME=VALUE. It outlasts a reload, and is never sent to a server.
// Each <section data-tab> of the page is a tab. The tabs share the values, so each view uses names of its own.
"use strict";

const place = (() => {
  const sections = [...document.querySelectorAll("section[data-tab]")];
  const links = sections.map((section) => el("a", "", section.ariaLabel));
  const listeners = [];
  const values = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  const fragment = (name, query) => (query.size ? `#${name}?${query}` : `#${name}`);

  function tab() {
    const name = location.hash.slice(1).split("?")[0];
    return (sections.find((section) => section.dataset.tab === name) ?? sections[0]).dataset.tab;
  }

  function show() {
    for (const [i, section] of sections.entries()) {
      section.hidden = section.dataset.tab !== tab();
      links[i].href = fragment(section.dataset.tab, values());
      links[i].ariaCurrent = !section.hidden;
    }
    for (const listener of listeners) listener();
  }

  // set changes some values, and perhaps the tab. An empty value is removed. With replace, Back skips the change.
  function set(changes, name = tab(), { replace } = {}) {
    const query = values();
    for (const [key, value] of Object.entries(changes)) {
      if (value) query.set(key, value);
      else query.delete(key);
    }
    if (fragment(name, query) !== location.hash) {
      history[replace ? "replaceState" : "pushState"](null, "", fragment(name, query));
    }
    show();
  }

  $("tabs").append(...links);
  addEventListener("hashchange", show);
  addEventListener("DOMContentLoaded", show);
  return {
    tab,
    set,
    get: (name) => values().get(name) ?? "",
    // onChange also calls the listener once, when the page has loaded.
    onChange: (listener) => listeners.push(listener),
  };
})();
