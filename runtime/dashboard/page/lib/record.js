// One line of the audit log, as a row that opens.
"use strict";

const recordRow = (() => {
  const REASONS = {
    outside_roots: "The path is outside the allowed roots",
    link_outside_roots: "A link leads outside the allowed roots",
    no_root: "No folder is open to this tool",
    root_moved: "The root is reached through a link that policy did not name",
    root_behind_wall: "The root was made or replaced after the server started",
    root_missing: "The root does not exist",
    withheld: "Policy withholds credential files",
    protected: "Cordon's state, MCP settings and system folders are protected",
    special_file: "Pipes, sockets and devices are never opened",
    missing: "The file does not exist",
    folder: "The path is a folder",
    changed: "The file changed while it was read",
    no_permission: "The operating system refused access",
    online_only: "The file is online only",
    target_not_allowed: "The name is not among the allowed targets",
    channel_not_allowed: "Policy does not allow that event channel",
    host_queries_off: "Policy turns host queries off",
    semgrep_off: "Policy turns Semgrep off",
    unknown_tool: "There is no such tool",
    unknown_data_set: "There is no such data set",
    toolset_off: "The tool's toolset is off",
    bad_arguments: "The arguments do not fit the tool",
    broken_policy: "The policy has a fault, so nothing is granted",
    module_refused: "The module is not allowed to load",
    ungranted_import: "The module imports something that it was not granted",
    http_refused: "Policy does not allow that HTTP request",
    http_header: "Policy does not let a module set that header",
    http_redirect: "The server redirected to where policy does not allow",
    http_certificate: "The server's certificate is not trusted",
    http_login: "Logging in to the server failed",
    http_rate: "The connector has had its requests for this minute",
    http_too_large: "The request or its reply is too large",
    http_failed: "The server gave no valid reply",
    no_connector: "The module has no connector for that request",
    connector_unusable: "The connector lacks its secret or its certificates",
    too_many_requests: "The call made too many requests",
    no_token: "The caller gave no agent's token",
    bad_token: "The token is wrong or revoked",
    bad_host: "The request named another host",
    bad_origin: "The request came from a web page",
    approval_pending: "Told to wait for a person's approval",
    approval_denied: "A person denied this call",
    approval_not_asked: "Too many requests were waiting, or this one was too long to show",
    approval_failed: "Approval could not be asked for",
    case_quota: "The case, or the store of cases, is full",
    case_store: "The store of cases could not be read or written",
    deadline: "It ran out of time",
    busy: "The server had no free slot in time",
    cancelled: "The caller cancelled it",
    out_of_memory: "It ran out of memory",
    crash: "The module crashed",
  };

  const CHANGES = {
    "approval.request": ({ subject, tool }) => `${subject} asked to run ${tool}`,
    "approval.allow": ({ subject, tool }) => `Allowed ${subject} to run ${tool} once`,
    "approval.deny": ({ subject, tool }) => `Denied ${subject} a call of ${tool}`,
    "approval.use": ({ subject, tool }) => `${subject} used the approval to run ${tool}`,
    "agent.add": ({ subject }) => `Added the agent ${subject}`,
    "agent.revoke": ({ subject }) => `Revoked the agent ${subject}`,
    "case.add": ({ files }) => "Added to a case" + (files ? `, from ${plural(files, "file")}` : ""),
    "case.delete": ({ subject }) => `Deleted a case of ${subject}`,
    "http.request": ({ tool, path }) => `${tool} asked to send ${path}`,
    "connector.secret": ({ subject }) => `Stored the secret of the connector ${subject}`,
    "module.add": (_, module) => `Installed the module ${module}`,
    "module.remove": (_, module) => `Removed the module ${module}`,
  };

  // A name from the log may be one that every object has, such as "constructor".
  const lookUp = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

  function why({ outcome, record: { tool, module, details } }) {
    if (outcome === "change") {
      return lookUp(CHANGES, tool)?.(details, module) ?? (details.subject ? `For the agent ${details.subject}` : "");
    }
    if (details.reason) {
      const reason = lookUp(REASONS, details.reason) ?? details.reason.replaceAll("_", " ").replace(":", ": ");
      return outcome === "ok" ? `Ran, but was refused something. ${reason}` : reason;
    }
    if (outcome === "denied") return "The module itself refused, and its words are not logged";
    if (outcome === "error") return "The module reported an error, and its words are not logged";
    return outcome === "ok" && details.approval ? "Ran with a person's approval" : "";
  }

  // touched names the path that matches the search, or else the first.
  function touched({ refused = [], missing = [], touched = [], path, secret, ...rest }) {
    const paths = [...new Set([...refused, ...touched, ...missing, ...(path && !touched.length ? [path] : [])])];
    if (!paths.length) return secret ? `secret ${secret}` : "";
    const search = place.get("search").toLowerCase();
    const shown = paths.find((one) => one.toLowerCase().includes(search)) ?? paths[0];
    const more = paths.length - 1 + (rest.touched_more ?? 0) + (rest.refused_more ?? 0) + (rest.missing_more ?? 0);
    return more ? `${shown} +${count(more)}` : shown;
  }

  function opened({ record, text }) {
    if (!record) return facts([["line", text]]);
    const observed = Object.entries(record.details).flatMap(([name, value]) =>
      [value].flat().map((item, i) => [i ? "" : name.replaceAll("_", " "), item]));
    const list = facts([
      ["agent", record.agent],
      [record.change ? "change" : "tool", record.tool],
      ...observed,
      ["module", record.module],
      ["digest", record.digest],
      ["time", record.timestamp],
      ["record", `${record.seq} · ${record.sum}`],
    ].filter(([, value]) => value));
    if (record.details.approval) {
      const follow = el("button", "", "Show every step of this approval");
      follow.onclick = () => place.set({ ...NO_FILTERS, search: record.details.approval }, "activity");
      list.append(el("dt", ""), el("dd", "", follow));
    }
    if (record.details.case && record.tool !== "case.delete") {
      const open = el("button", "", "Open the case");
      open.onclick = () => openCase.show(record.details.case);
      list.append(el("dt", ""), el("dd", "", open));
    }
    return list;
  }

  return (entry) => {
    const { outcome, record } = entry;
    const what = record
      ? [el("span", "why", why(entry)), el("code", "touched", touched(record.details))]
      : [el("span", "why", "This line of the log is not a record")];
    const row = el("details", OUTCOMES[outcome].tone && record ? "" : outcome, el("summary", "row",
      el("time", "", record ? clock(record.timestamp, true) : ""),
      el("span", `badge ${OUTCOMES[outcome].tone}`, OUTCOMES[outcome].label),
      el("code", "tool", record?.tool ?? ""),
      el("span", "agent", record?.agent ?? ""),
      el("span", "what", ...what),
      el("span", "took", !record || record.change ? "" : duration(record.duration_ms))));
    row.addEventListener("toggle", () => row.append(opened(entry)), { once: true });
    return row;
  };
})();
