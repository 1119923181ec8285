openapi: 3.1.0
info:
  title: Cordon's read-only API
  version: "1"
  description: >-
    The audit log and the modules' capabilities, as `cordon dashboard` serves them. Version 1 may gain routes,
    parameters and fields; those that it has keep their meaning. An unknown parameter is refused. Any text may have
    been written by a model, so show it as text.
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
        Origin, and 500 if the log or the policy cannot be read. The body gives the cause.
      content: {text/plain: {schema: {type: string}}}

  parameters:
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
