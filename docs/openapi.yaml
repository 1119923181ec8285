openapi: 3.1.0
info:
  title: Cordon's read-only API
  version: "1"
  description: >-
    The audit log, the cases and the modules' capabilities, as `cordon dashboard` serves them. Version 1 may gain
    routes, parameters and fields; those that it has keep their meaning. An unknown parameter is refused. Any text may
    have been written by a model or an intruder, so show it as text.
servers:
  - url: http://127.0.0.1:{port}/api/v1
    variables:
      port: {default: "8765", description: "The port of `cordon dashboard --addr`."}
security:
  - readToken: []

paths:
  /audit/records:
    get:
      operationId: listRecords
      summary: The lines of the audit log that match, newest first
      description: >-
        An answer has up to 100 entries, from up to 20,000 lines. While `resume` is not 0, ask again with it as
        `through`. To follow the log, ask with the last `end` as `after`. Start over when `epoch` changes.
      parameters:
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/outcome"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - name: after
          in: query
          description: Only lines whose position is above this.
          schema: {$ref: "#/components/schemas/Position"}
          example: 1
        - name: through
          in: query
          description: Only lines whose position is at most this.
          schema: {$ref: "#/components/schemas/Position"}
          example: 4096
      responses:
        "200":
          description: A page of entries.
          content: {application/json: {schema: {$ref: "#/components/schemas/RecordsPage"}}}
        default: {$ref: "#/components/responses/Failure"}

  /audit/summary:
    get:
      operationId: summarise
      summary: Counts of the lines that /audit/records lists for the same filters
      parameters:
        - $ref: "#/components/parameters/agent"
        - $ref: "#/components/parameters/tool"
        - $ref: "#/components/parameters/outcome"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - name: edges
          in: query
          description: Times, oldest first, that divide a chart into bars. Each is rounded down to its minute.
          explode: false
          schema: {type: array, maxItems: 400, items: {type: string, format: date-time}}
          example: ["2020-01-01T00:00:00Z", "2026-01-01T00:00:00-05:00", "2100-01-01T00:00:00Z"]
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: {$ref: "#/components/responses/Failure"}

  /audit/chain:
    get:
      operationId: getChain
      summary: The last verification of the hash chain
      description: Asking starts the next verification if one is due, and does not wait for it. See `checked`.
      responses:
        "200":
          description: What the verification found.
          content: {application/json: {schema: {$ref: "#/components/schemas/Chain"}}}
        default: {$ref: "#/components/responses/Failure"}

  /cases:
    get:
      operationId: listCases
      summary: Every agent's cases, by name
      responses:
        "200":
          description: The cases.
          content: {application/json: {schema: {$ref: "#/components/schemas/CaseList"}}}
        default: {$ref: "#/components/responses/Failure"}

  /cases/{case}:
    get:
      operationId: getCase
      summary: A whole case, but for its records
      description: To follow a case, send the last `ETag` as `If-None-Match`.
      parameters:
        - $ref: "#/components/parameters/case"
      responses:
        "200":
          description: The case.
          headers:
            ETag: {description: Changes whenever the case does., schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}
        "304":
          description: The case has not changed.
        default: {$ref: "#/components/responses/Failure"}

  /cases/{case}/evidence/{evidence}:
    get:
      operationId: getEvidence
      summary: One piece of evidence, with its record and its file's digest
      parameters:
        - $ref: "#/components/parameters/case"
        - name: evidence
          in: path
          required: true
          description: An `id` from the case's `timeline`.
          schema: {type: integer, minimum: 1}
          example: 2
      responses:
        "200":
          description: The evidence as it was when it was added. `cordon case verify` checks it against its file.
          content: {application/json: {schema: {$ref: "#/components/schemas/CaseRecord"}}}
        default: {$ref: "#/components/responses/Failure"}

  /capabilities:
    get:
      operationId: getCapabilities
      summary: What each module can reach, under the policy and in each running server
      responses:
        "200":
          description: The modules.
          content: {application/json: {schema: {$ref: "#/components/schemas/Capabilities"}}}
        default: {$ref: "#/components/responses/Failure"}

  /openapi.yaml:
    get:
      operationId: getDescription
      summary: This file
      responses:
        "200":
          description: This file.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    readToken:
      type: http
      scheme: bearer
      description: The content of dashboard/read-token in the state folder. It opens these routes and no others.

  responses:
    Failure:
      description: >-
        400 for a bad parameter, 401 for a missing or wrong token, 403 for a Host that is not loopback or a foreign
        Origin, 404 for a case or evidence that does not exist, and 500 if the log, the policy or a case cannot be
        read. The body gives the cause.
      content: {text/plain: {schema: {type: string}}}

  parameters:
    case:
      name: case
      in: path
      required: true
      description: A `case_id` from /cases, or an audit record's `details.case`.
      schema: {type: string}
      example: e3b0c44298fc1c149afb-c56a551e8bd85f14b87f
    agent:
      name: agent
      in: query
      description: The caller, or the agent that a change is about.
      schema: {type: string}
      example: analyst
    tool:
      name: tool
      in: query
      description: The tool, the name of a change, or the tool that an approval is for.
      schema: {type: string}
      example: hash_file
    outcome:
      name: outcome
      in: query
      schema: {$ref: "#/components/schemas/Outcome"}
      example: denied
    search:
      name: search
      in: query
      description: Part of a recorded path or of an approval's id, in either case.
      schema: {type: string}
      example: auth.log
    since:
      name: since
      in: query
      description: The first minute to include.
      schema: {type: string, format: date-time}
      example: "2020-01-01T00:00:00Z"
    until:
      name: until
      in: query
      description: The first minute to leave out.
      schema: {type: string, format: date-time}
      example: "2100-01-01T00:00:00Z"

  schemas:
    Position:
      description: A line's place in the log. Later lines have higher positions. It holds within one epoch.
      type: integer
      minimum: 0
    Epoch:
      description: >-
        Rises when a line that was already read has been edited, archived or removed. It starts again at 1 with the
        dashboard.
      type: integer
    Outcome:
      description: >-
        A call's status, or `waited` for an attempt that was told to wait for an approval, `change` for a change of
        state, or `damaged` for a line that is no record.
      type: string
      enum: [ok, denied, waited, error, timeout, cancelled, change, damaged]
    Counts:
      description: Lines by outcome. An outcome with none is left out.
      type: object
      propertyNames: {$ref: "#/components/schemas/Outcome"}
      additionalProperties: {type: integer}
    Strings:
      type: array
      items: {type: string}

    RecordsPage:
      type: object
      required: [epoch, end, entries, resume]
      properties:
        epoch: {$ref: "#/components/schemas/Epoch"}
        end: {$ref: "#/components/schemas/Position", description: "The log's newest line, matching or not."}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        resume: {$ref: "#/components/schemas/Position", description: "The newest line not yet searched, or 0."}
    Entry:
      type: object
      required: [position, outcome]
      properties:
        position: {$ref: "#/components/schemas/Position"}
        outcome: {$ref: "#/components/schemas/Outcome"}
        record: {$ref: "#/components/schemas/Record"}
        text: {type: string, description: "In place of `record`, up to 2,000 bytes of a damaged line."}
    Record:
      description: A record as docs/audit.md describes it. Only /audit/chain says whether it can be trusted.
      type: object
      required: [v, seq, timestamp, agent, tool, status, duration_ms, details, prev]
      properties:
        v: {type: integer}
        seq: {type: integer}
        timestamp: {type: string, format: date-time}
        agent: {type: string}
        tool: {type: string}
        status: {type: string, enum: [ok, denied, error, timeout, cancelled]}
        change: {type: boolean}
        module: {type: string}
        digest: {type: string}
        duration_ms: {type: number}
        details: {$ref: "#/components/schemas/Details"}
        follows: {type: string}
        torn: {type: integer}
        prev: {type: string}
        sum: {type: string}
    Details:
      type: object
      properties:
        reason: {type: string}
        path: {type: string}
        algorithm: {type: string}
        hash: {type: string}
        bytes: {type: integer}
        files: {type: integer}
        touched: {$ref: "#/components/schemas/Strings"}
        refused: {$ref: "#/components/schemas/Strings"}
        missing: {$ref: "#/components/schemas/Strings"}
        touched_more: {type: integer}
        refused_more: {type: integer}
        missing_more: {type: integer}
        secret: {type: string}
        case: {type: string, description: A case's `case_id`.}
        subject: {type: string}
        approval: {type: string}
        tool: {type: string}
        expires: {type: string, format: date-time}

    Summary:
      type: object
      required: [epoch, end, total, bars, tools, agents, counting]
      properties:
        epoch: {$ref: "#/components/schemas/Epoch"}
        end: {$ref: "#/components/schemas/Position"}
        total: {$ref: "#/components/schemas/Counts"}
        bars:
          description: The counts from each of `edges` up to the next.
          type: array
          items: {$ref: "#/components/schemas/Counts"}
        first: {type: string, format: date-time, description: The minute of the first matching record in the log.}
        tools: {$ref: "#/components/schemas/Strings", description: "Every value for `tool`, whatever the filters."}
        agents: {$ref: "#/components/schemas/Strings", description: "Every value for `agent`, whatever the filters."}
        counting: {type: boolean, description: Older lines are still being counted. Ask again.}

    Chain:
      description: The counts describe the part of the chain that holds.
      type: object
      required: [state, files, records, first, head]
      properties:
        state: {type: string, enum: [checking, intact, broken, unreadable]}
        problem: {type: string}
        position: {$ref: "#/components/schemas/Position", description: "The line at which it breaks, if there is one."}
        checked: {type: string, format: date-time}
        files: {type: integer}
        records: {type: integer}
        first: {type: integer, description: The first record's number. It is above 1 after archiving.}
        head: {type: string, description: The last record's sum.}
        torn:
          description: The first 20 of the records that a crash cut short.
          type: array
          items:
            type: object
            required: [file, line]
            properties:
              file: {type: string}
              line: {type: integer}
        torn_count: {type: integer}
        foreign: {$ref: "#/components/schemas/Strings", description: Logs in other formats that were set aside.}

    CaseList:
      type: object
      required: [cases]
      properties:
        cases: {type: array, items: {$ref: "#/components/schemas/CaseRow"}}
        not_checked: {$ref: "#/components/schemas/Strings", description: Why each further case cannot be read.}
    CaseRow:
      type: object
      required: [case_id, name, owner, status, opened, evidence_count, risk]
      properties:
        case_id: {type: string}
        name: {type: string}
        owner: {type: string, description: The agent that opened it. Empty for a caller without a token.}
        status: {type: string, description: The agent's word.}
        severity: {type: string, description: The agent's word. It adds nothing to the risk.}
        opened: {type: string, format: date-time}
        changed: {type: string, format: date-time}
        from: {type: string, format: date-time, description: The time of its first record.}
        to: {type: string, format: date-time, description: The time of its last record.}
        evidence_count: {type: integer}
        risk: {$ref: "#/components/schemas/Risk"}
        not_checked: {$ref: "#/components/schemas/Strings", description: What of the case could not be read.}
    Case:
      description: A CaseRow, and what the case holds.
      type: object
      required:
        [case_id, name, owner, status, opened, evidence_count, risk, agent_notes, findings, entities, timeline,
         all_tactics]
      properties:
        case_id: {type: string}
        name: {type: string}
        owner: {type: string, description: The agent that opened it. Empty for a caller without a token.}
        status: {type: string, description: The agent's word.}
        severity: {type: string, description: The agent's word. It adds nothing to the risk.}
        opened: {type: string, format: date-time}
        changed: {type: string, format: date-time}
        from: {type: string, format: date-time, description: The time of its first record.}
        to: {type: string, format: date-time, description: The time of its last record.}
        evidence_count: {type: integer}
        risk: {$ref: "#/components/schemas/Risk"}
        not_checked: {$ref: "#/components/schemas/Strings", description: What of the case could not be read.}
        agent_notes:
          description: The agent's own words, oldest first. Nothing has checked them.
          type: array
          items:
            type: object
            required: [added, text]
            properties:
              added: {type: string, format: date-time}
              text: {type: string}
              severity: {type: string}
              status: {type: string}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        entities:
          description: The riskiest first. Two are linked if a piece of evidence names both.
          type: array
          items: {$ref: "#/components/schemas/Entity"}
        timeline:
          description: Oldest first, and last those with no time.
          type: array
          items: {$ref: "#/components/schemas/Evidence"}
        all_tactics: {$ref: "#/components/schemas/Strings", description: "ATT&CK's tactics, in the order of an attack."}
    RiskLevel:
      type: string
      enum: [none, low, medium, high, critical]
    Risk:
      description: By the formula in docs/cases.md.
      type: object
      required: [score, level]
      properties:
        score: {type: integer, minimum: 0, maximum: 100}
        level: {$ref: "#/components/schemas/RiskLevel"}
        reasons:
          description: All that added points, the weightiest first.
          type: array
          items:
            type: object
            required: [points, why]
            properties:
              points: {type: integer}
              why: {type: string, description: "A finding's `why`, or a list of the tactics."}
              ref: {type: string, description: The earliest evidence of it.}
        tactics: {$ref: "#/components/schemas/Strings", description: "Those seen, in the order of an attack."}
    Finding:
      description: A rule that matched, or an indicator that a feed lists.
      type: object
      required: [id, title, level, why]
      properties:
        id: {type: string, description: "The rule's id, or the indicator."}
        title: {type: string}
        level: {type: string, description: "The rule's, from informational to critical, or `feed`."}
        tactics: {$ref: "#/components/schemas/Strings"}
        techniques: {$ref: "#/components/schemas/Strings"}
        why: {type: string}
    Entity:
      type: object
      required: [kind, name, score, level, evidence_count]
      properties:
        kind: {type: string, description: "host, account, address, domain, file or process."}
        name: {type: string}
        score: {type: integer}
        level: {$ref: "#/components/schemas/RiskLevel"}
        evidence_count: {type: integer}
    Evidence:
      type: object
      required: [id, kind, summary, ref]
      properties:
        id: {type: integer, description: It stays the same as the case grows.}
        kind: {type: string, enum: [record, file]}
        time: {type: string, format: date-time, description: "When a record happened, or a file was last changed."}
        host: {type: string, description: As the host's entity is named.}
        format: {type: string}
        summary: {type: string}
        ref: {type: string}
        findings: {type: array, items: {type: integer}, description: "Places in the case's `findings`, from 0."}
        entities: {type: array, items: {type: integer}, description: "Places in the case's `entities`, from 0."}
    CaseRecord:
      type: object
      required: [case_id, id, kind, summary, ref, added, file, fields]
      properties:
        case_id: {type: string}
        id: {type: integer, description: It stays the same as the case grows.}
        kind: {type: string, enum: [record, file]}
        time: {type: string, format: date-time, description: "When a record happened, or a file was last changed."}
        host: {type: string, description: As the host's entity is named.}
        format: {type: string}
        summary: {type: string}
        ref: {type: string}
        added: {type: string, format: date-time}
        file:
          description: The file as it was when the evidence was taken.
          type: object
          required: [path, size, sha256]
          properties:
            path: {type: string}
            size: {type: integer}
            sha256: {type: string}
        fields:
          description: The record's own, as pairs of a name and a value. A whole file has none.
          type: array
          items: {$ref: "#/components/schemas/Strings"}
        clipped: {type: boolean, description: Long values were shortened.}

    Capabilities:
      type: object
      required: [capabilities, modules, servers]
      properties:
        capabilities: {$ref: "#/components/schemas/Strings"}
        modules:
          description: What a server would serve that started now, with the dashboard's policy and flags.
          type: array
          items: {$ref: "#/components/schemas/Module"}
        servers:
          description: What each running server says that it serves.
          type: array
          items:
            type: object
            required: [pid, started, modules]
            properties:
              pid: {type: integer}
              started: {type: string, format: date-time}
              modules: {type: array, items: {$ref: "#/components/schemas/Module"}}
    Module:
      type: object
      required: [name, digest]
      properties:
        name: {type: string}
        digest: {type: string, description: The SHA-256 of its .wasm.}
        toolset: {type: string, description: Left out for an installed module.}
        "off": {type: string, description: Why it is not served. Left out if it is.}
        tools:
          type: array
          items:
            type: object
            required: [name, needs_approval]
            properties:
              name: {type: string}
              needs_approval: {type: boolean}
        holds:
          description: The capabilities that its imports need.
          type: array
          items:
            type: object
            required: [capability]
            properties:
              capability: {type: string}
              reach: {$ref: "#/components/schemas/Strings", description: "What it reaches, in words or as folders."}
              "off": {type: string, description: Why it reaches nothing.}
