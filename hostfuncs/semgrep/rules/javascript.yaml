# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: js-sql-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data becomes part of an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: HIGH
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    pattern-sources:
      - &request
        pattern-either:
          - patterns:
              - pattern: $OBJECT.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(query|body|params|cookies|headers|files?|payload|url|originalUrl|nextUrl)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(req|request|ctx|(ctx|context|this)\.(req|request))$
          - patterns:
              - pattern-either:
                  - pattern: req.$NAME(...)
                  - pattern: request.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(param|header|json|formData)\b$
          # After a handler that takes its request apart: ({ body }, res).
          - patterns:
              - pattern-inside:
                  pattern-regex: '(?s)\A.*?\(\{[\w\s,]+\}(: Request)?, res\b.*'
              - patterns:
                  - pattern: $NAME.$FIELD
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(query|body|params|cookies|headers|file)\b$
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?@(Query|Param|Body|Headers)\(.*
              - pattern: function $HANDLER(..., @$FROM(...) $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $FROM
                  regex: ^(Query|Param|Body|Headers)$
              - focus-metavariable: $PARAM
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: $NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(parseInt|parseFloat|Number|Boolean)\b$
          - pattern: $LIST.length
          # A record that the data selects is not the data.
          - patterns:
              - pattern: $MODEL.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find(One|By|All|Unique|First|Many)\w*|digest)\b$
      - &bound
        pattern-either:
          - patterns:
              - pattern: $DB.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(escape|escapeId|escapeLiteral|escapeIdentifier)\b$
          - pattern: mysql.format(...)
          # A query object and a tagged template carry their values apart from the statement.
          - pattern: "({..., values: $VALUES, ...})"
          - pattern: sql`...`
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $DB.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(query|raw|(where|orWhere|having|orderBy|join)Raw|literal|unsafe)\b$
              - patterns:
                  - pattern: $DB.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: .(query|execute)RawUnsafe
              - patterns:
                  - pattern: $OBJECT.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(execute|exec|run|all|get|each|prepare|any|one|none|many|oneOrNone)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(db|database|conn|connection|pool|sqlite3?)$
              - patterns:
                  - patterns:
                      - pattern: $QUERY.$NAME($SQL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(where|andWhere|orWhere|having)\b$
                  - metavariable-regex:
                      metavariable: $SQL
                      regex: '[`"'']'
          - metavariable-regex:
              metavariable: $SQL
              regex: (?!\{)
          - focus-metavariable: $SQL

  - id: js-sql-concatenated
    languages: [javascript, typescript]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - label: INPUT
        pattern-either:
          - *request
          - &parameter
            patterns:
              - pattern-either:
                  - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
                  - pattern: (..., $PARAM, ...) => { ... }
              - focus-metavariable: $PARAM
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
          |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(\$\{[^{}\n]+\}|["'`]\s*\+\s*[\w.]+)
    pattern-sanitizers: [*harmless, *bound]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: js-nosql-injection
    languages: [javascript, typescript]
    severity: WARNING
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: MEDIUM
      remediation: Convert each value with String(), or compare it with $eq.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: $OBJECT.$NAME
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(query|body)\b$
          - metavariable-regex:
              metavariable: $OBJECT
              regex: ^(req|request|ctx|ctx\.request)$
    pattern-sanitizers:
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i).*(String|Number|parseInt|ObjectId|sanitize\w*|trim|toLowerCase|hash\w*|md5)$
      - pattern-regex: \{\s*\$eq\s*:[^{}]*\}
      - pattern: "`...${$VALUE}...`"
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $COLLECTION.$NAME($FILTER, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find|findOne|findOneAnd\w+|update|remove|(update|delete)(One|Many)|countDocuments)\b$
          # A where key marks an SQL mapper, and a function an array.
          - metavariable-regex:
              metavariable: $FILTER
              regex: (?s)(?!.*(\bwhere\b|=>|\bfunction\b))
          - metavariable-regex:
              metavariable: $COLLECTION
              regex: (?i)(?!.*(service|repo|repository|_)$)
          - pattern-not: $COLLECTION.update($FILTER)
          - focus-metavariable: $FILTER

  - id: js-nosql-where
    languages: [javascript, typescript]
    severity: WARNING
    message: MongoDB runs JavaScript that is put together from variables.
    metadata:
      cwe: CWE-943
      confidence: MEDIUM
      remediation: Use query operators such as $eq in place of $where.
    patterns:
      - pattern-inside:
          pattern-regex: (?s)\A.*?\$where.*
      - pattern: "({..., $KEY: $FILTER, ...})"
      - metavariable-regex:
          metavariable: $KEY
          regex: ^["']?\$where
      - pattern-not: '({..., $KEY: "...", ...})'
      - metavariable-regex:
          metavariable: $FILTER
          regex: (?!function|\()
      - focus-metavariable: $FILTER

  - id: js-command-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data reaches a shell, or names the program to run.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Use execFile with a list of arguments.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - &shell
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $NAME($COMMAND, ...)
                      - pattern: require("child_process").$NAME($COMMAND, ...)
                      - pattern: require("node:child_process").$NAME($COMMAND, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(exec|execSync|execAsync|execPromise)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($COMMAND, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(exec|execSync)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: ^(child_process|childProcess|cp|shell|shelljs)$
              - patterns:
                  - pattern-either:
                      - pattern-inside: |
                          $RUN = promisify($EXEC);
                          ...
                      - pattern-inside: |
                          $RUN = $UTIL.promisify($EXEC);
                          ...
                  - metavariable-regex:
                      metavariable: $EXEC
                      regex: .*\bexec$
                  - pattern: $RUN($COMMAND, ...)
              - patterns:
                  - pattern-either:
                      - pattern: "$CALL($COMMAND, ..., {..., shell: true, ...}, ...)"
                      - pattern: $CALL("=~/sh$/", ["-c", $COMMAND, ...], ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: .*(spawn|execFile)(Sync)?$
          - focus-metavariable: $COMMAND
      - patterns:
          - patterns:
              - pattern: $CALL($COMMAND, ...)
              - metavariable-regex:
                  metavariable: $CALL
                  regex: ^\b(\w+\.)?(spawn|execFile)(Sync)?$
          - focus-metavariable: $COMMAND

  - id: js-shell-variable
    languages: [javascript, typescript]
    severity: WARNING
    message: A shell runs a command that is put together from variables.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Use execFile with a list of arguments.
    mode: taint
    pattern-sources:
      - &joined
        patterns:
          - pattern-either:
              - pattern: $LEFT + $RIGHT
              - pattern: "`...${$VALUE}...`"
          - pattern-not: '"..."'
      - patterns:
          - pattern-either:
              - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
              - pattern: (..., $PARAM, ...) => { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i)(cmd|command)
          - focus-metavariable: $PARAM
    pattern-sinks: [*shell]

  - id: js-code-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data is run as JavaScript.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Parse the data with JSON.parse.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: eval($CODE)
              - pattern: new Function(..., $CODE)
              - pattern: Function(..., $CODE)
              - pattern: new vm.Script($CODE, ...)
              - pattern: mathjs.eval($CODE, ...)
              - pattern: safeEval($CODE, ...)
              - pattern: require($CODE)
              - patterns:
                  - pattern: vm.$NAME($CODE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(run|runIn\w*Context|compileFunction)\b$
          - focus-metavariable: $CODE

  - id: js-eval-variable
    languages: [javascript, typescript]
    severity: WARNING
    message: Text that is not a constant is run as JavaScript.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Parse the data with JSON.parse.
    patterns:
      - pattern-either:
          - pattern: eval($CODE)
          - patterns:
              - pattern: vm.$NAME($CODE, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \brunIn\w*Context\b$
      - pattern-not: $CALL("...", ...)

  - id: js-template-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data becomes part of a template's source.
    metadata:
      cwe: CWE-1336
      confidence: HIGH
      remediation: Keep the template constant and pass the data as a variable.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - &template
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $OBJECT.$NAME($SOURCE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(compile|render|renderString|template)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i)^(ejs|pug|jade|handlebars|hbs|mustache|dot|_|lodash|swig)$
              - pattern: $ENGINE.renderString($SOURCE, ...)
          - focus-metavariable: $SOURCE

  - id: js-template-variable
    languages: [javascript, typescript]
    severity: WARNING
    message: A template's source is put together from variables.
    metadata:
      cwe: CWE-1336
      confidence: MEDIUM
      remediation: Keep the template constant and pass the data as a variable.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns: [*parameter]
      - label: JOINED
        requires: INPUT
        patterns: [*joined]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns: [*template]

  - id: js-xpath-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data becomes part of an XPath expression.
    metadata:
      cwe: CWE-643
      confidence: HIGH
      remediation: Keep the expression constant and pass values as XPath variables.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: xpath.$NAME($XPATH, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(select1?|evaluate|parse)\b$
          - focus-metavariable: $XPATH

  - id: js-ldap-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data becomes part of an LDAP filter.
    metadata:
      cwe: CWE-90
      confidence: HIGH
      remediation: Build the filter with EqualityFilter.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - pattern: new $LDAP.EqualityFilter(...)
      - pattern: new EqualityFilter(...)
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $OBJECT.$NAME($BASE, $FILTER, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \bsearch\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: (?i).*(ldap|client)
          - focus-metavariable: $FILTER

  - id: js-path-traversal
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Keep only path.basename of it, or give sendFile a root option.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &file-name
        pattern-either:
          - patterns:
              - pattern: $CALL(...)
              - metavariable-regex:
                  metavariable: $CALL
                  regex: (?i).*(basename|extname|sanitize\w*)$
          # Upload middleware chooses these names.
          - patterns:
              - pattern: $REQUEST.file.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(path|filename)\b$
    pattern-sinks:
      - &open
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $RESPONSE.$NAME($PATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(sendFile|sendfile|download)\b$
              - pattern: $UPLOAD.mv($PATH, ...)
              - patterns:
                  - pattern: $CALL($PATH, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: |-
                        (?x)^\b((fs|fse|fsp|fsPromises)(\.promises)?\.(open|rm|rename|copyFile)|(\w+\.){0,4}((read
                        |write|append)File|readdir|unlink|create(Read|Write)Stream))(Sync)?$
          - pattern-not: "$RESPONSE.$SEND($PATH, {..., root: $ROOT, ...}, ...)"
          - focus-metavariable: $PATH

  - id: js-path-parameter
    languages: [javascript, typescript]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Keep only path.basename of it, or give sendFile a root option.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern-either:
              - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
              - pattern: (..., $PARAM, ...) => { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: path.join($FOLDER, ..., $LAST)
          - pattern: path.resolve($FOLDER, ..., $LAST)
          - pattern: $FOLDER + $LAST
          - pattern: "`...${$LAST}`"
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?([Ff]ile|download|\bmv|\bfs|readdir|unlink|Stream).*
          - *open

  - id: js-ssrf
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: HIGH
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      # What follows a constant host or path cannot change the host.
      - &fixed-host
        pattern-regex: '["''`](https?://[\w.:-]+/|(redirect:|~)?/\w|[\w/.-]*\?\w)[^"''`\n]*(["'']\s*[+.%]|[{$]|%[sv]).*'
    pattern-sinks:
      - &fetch
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $CALL($URL, ...)
                      - pattern: "$CALL({..., url: $URL, ...}, ...)"
                      - pattern: "$CALL({..., uri: $URL, ...}, ...)"
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: |-
                        (?x)^(fetch|axios|got|request|(axios|got|needle|request|superagent|https?
                        |this\.http(Service)?)\.(get|post|put|delete|head|request))$
              - pattern: page.goto($URL, ...)
          - metavariable-regex:
              metavariable: $URL
              regex: (?!\{)
          - focus-metavariable: $URL

  - id: js-ssrf-parameter
    languages: [javascript, typescript]
    severity: WARNING
    message: An argument chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: LOW
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
              - pattern: (..., $PARAM, ...) => { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks:
      - patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?(fetch|axios|got|needle|request|superagent|http).*
          - *fetch

  - id: js-open-redirect
    languages: [javascript, typescript]
    severity: WARNING
    message: Request data chooses the site that a redirect leads to.
    metadata:
      cwe: CWE-601
      confidence: HIGH
      remediation: Look the target up in a fixed list, or start it with a constant path.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *fixed-host
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i).*(safe|valid|encodeURIComponent)\w*$
      - pattern: $REQUEST.originalUrl
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $RESPONSE.redirect(..., $URL)
              - pattern: res.location($URL)
              - pattern: redirect($URL)
              - pattern: $RESPONSE.$SET("=~/^[Ll]ocation$/", $URL)
              - pattern: "$RESPONSE.writeHead($STATUS, {..., Location: $URL, ...})"
          - focus-metavariable: $URL

  - id: js-reflected-xss
    languages: [javascript, typescript]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Render a template that escapes it, or answer with res.json.
    mode: taint
    pattern-sources:
      - label: REQUEST
        patterns: [*request]
      - label: TEXT
        requires: REQUEST
        pattern-either:
          - *joined
          - pattern: $TEXT.replace(...)
    pattern-sanitizers:
      - *harmless
      - &escaped
        exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i)^\b(\w+\.){0,4}\w*(escape|sanitize|encode|xss|render|compile|stringify)\w*$
    pattern-sinks:
      - requires: TEXT
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($HTML, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(res|response|reply)\b(\.(status|code|type|set|header)\(.*\))*\.(send|write|end)$
              - pattern: ctx.body = $HTML
              - pattern: new Response($HTML, ...)
          - metavariable-regex:
              metavariable: $HTML
              regex: (?![{\[])
          - focus-metavariable: $HTML
      - requires: REQUEST
        patterns:
          - patterns:
              - pattern: $CALL($HTML)
              - metavariable-regex:
                  metavariable: $CALL
                  regex: ^(res|response)\.(send|write|end)$
          - metavariable-regex:
              metavariable: $HTML
              regex: req\.(query|params|body)\.\w+$
          - focus-metavariable: $HTML

  - id: js-dom-xss
    languages: [javascript, typescript]
    severity: ERROR
    message: Part of the page's address is parsed as HTML.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Assign it to textContent, or clean it with DOMPurify.
    mode: taint
    pattern-sources:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: location.$NAME
                  - pattern: $WINDOW.location.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(hash|search|href)\b$
          - patterns:
              - pattern: document.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(URL|documentURI|referrer)\b$
          - pattern: useSearchParams()
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks:
      - &markup
        patterns:
          - pattern-either:
              - pattern: $NODE.innerHTML = $HTML
              - pattern: $NODE.innerHTML += $HTML
              - pattern: $NODE.outerHTML = $HTML
              - pattern: $NODE.insertAdjacentHTML($WHERE, $HTML)
              - pattern: document.write($HTML)
              - pattern: document.writeln($HTML)
              - pattern: $(...).html($HTML)
          - focus-metavariable: $HTML
      - patterns:
          - pattern: $(...).append($HTML)
          - focus-metavariable: $HTML

  - id: js-html-variable
    languages: [javascript, typescript]
    severity: WARNING
    message: A value is parsed as HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: LOW
      remediation: Assign it to textContent, or clean it with DOMPurify.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns: [*parameter]
      # Markup joined to a value, or a field of a reply from the server.
      - label: VALUE
        requires: INPUT
        pattern-either:
          - pattern-regex: <\w[^<>\n]*>[^<\n]*?(\$\{[^{}\n]+\}|["']\s*\+\s*[\w.]+)
          - patterns:
              - pattern: $OBJECT.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b\w+\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(data|response|res|result|xhr)$
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks:
      - requires: VALUE
        patterns: [*markup]

  - id: js-escaping-bypassed
    languages: [javascript, typescript]
    severity: WARNING
    message: A value is marked as safe HTML, so the framework will not escape it.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Let the framework escape it, or clean it with DOMPurify.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: $OBJECT.$FIELD
              - pattern: useState(...)
              - *parameter
    pattern-sanitizers: [*escaped]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: "<$TAG dangerouslySetInnerHTML={{__html: $HTML}} />"
              - patterns:
                  - pattern: $SANITIZER.$NAME($HTML)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(bypassSecurityTrust(Html|Script)|trustAsHtml)\b$
          - focus-metavariable: $HTML

  - id: js-autoescape-off
    languages: [javascript, typescript]
    severity: WARNING
    message: Templates will write values into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Set autoescape to true.
    patterns:
      - pattern: "({..., autoescape: $OFF, ...})"
      - metavariable-regex:
          metavariable: $OFF
          regex: ^false$
      - focus-metavariable: $OFF

  - id: js-unsafe-deserialize
    languages: [javascript, typescript]
    severity: ERROR
    message: This deserialiser runs functions that the data holds.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Parse the data with JSON.parse.
    patterns:
      - pattern-either:
          - pattern: require("node-serialize").unserialize(...)
          - pattern: serialize.unserialize(...)
          - pattern: require("funcster").deepDeserialize(...)
          - pattern: require("cryo").parse(...)
      - pattern-not: $CALL("...")

  - id: js-xml-external-entities
    languages: [javascript, typescript]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Leave noent off.
    pattern-either:
      - pattern: "$PARSE(..., {..., noent: true, ...}, ...)"
      - patterns:
          - pattern-inside: |
              $OPTIONS = {..., noent: true, ...};
              ...
          - pattern: $PARSE($TEXT, $OPTIONS)

  - id: js-mass-assignment
    languages: [javascript, typescript]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: Copy the fields that may be set by name.
    mode: taint
    pattern-sources:
      - exact: true
        patterns:
          - pattern-either:
              - pattern: req.body
              - pattern: request.body
              - pattern: ctx.request.body
          - pattern-not-inside: $REQUEST.body.$FIELD
          - pattern-not-inside: $REQUEST.body[$FIELD]
          - pattern-not-inside: var {$FIELD} = $REQUEST.body
    pattern-sanitizers:
      - patterns:
          - pattern: $BODY.$FIELD
          - metavariable-regex:
              metavariable: $FIELD
              regex: ^(?!body$)
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i).*(pick|parse|validate\w*|matchedData)$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: new $CALL($FIELDS)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: \b(?!\w*(Error|Exception|Date|URL|Params|Response|Buffer|Map|Set)$)(\w+\.){0,4}[A-Z]\w*$
              - patterns:
                  - pattern: $MODEL.$NAME($FIELDS, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(create|build|insert|insertOne|save)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($FIELDS)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(update|set)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i)(?!.*(hash|hmac|cipher|sign|verif))
              - patterns:
                  - pattern: $MODEL.$NAME($FILTER, $FIELDS, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(find\w+AndUpdate|update(One|Many))\b$
              - pattern: "$MODEL.update($FIELDS, {..., where: $WHERE, ...})"
              - pattern: "prisma.$MODEL.$WRITE({..., data: $FIELDS, ...})"
              - pattern: Object.assign($RECORD, $FIELDS)
              - pattern: _.merge($RECORD, $FIELDS)
          - focus-metavariable: $FIELDS

  - id: js-tls-unverified
    languages: [javascript, typescript]
    severity: WARNING
    message: The server's certificate is not checked.
    metadata:
      cwe: CWE-295
      confidence: HIGH
      remediation: Leave verification on; for a private CA, set the ca option.
    pattern-either:
      - pattern: "({..., rejectUnauthorized: false, ...})"
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = 0

  - id: js-jwt-none
    languages: [javascript, typescript]
    severity: ERROR
    message: Tokens with no signature are accepted.
    metadata:
      cwe: CWE-347
      confidence: HIGH
      remediation: List only the algorithm that signs your tokens.
    pattern: '$JWT.verify(..., {..., algorithms: [..., "none", ...], ...}, ...)'

  - id: js-weak-cipher
    languages: [javascript, typescript]
    severity: WARNING
    message: DES, RC4 and ECB mode do not keep data secret.
    metadata:
      cwe: CWE-327
      confidence: HIGH
      remediation: Use aes-256-gcm with a fresh nonce for each message.
    patterns:
      - pattern: $CRYPTO.createCipheriv("$CIPHER", ...)
      - metavariable-regex:
          metavariable: $CIPHER
          regex: (?i)^(des|rc2|rc4|.*-ecb$)

  - id: js-weak-hash
    languages: [javascript, typescript]
    severity: INFO
    message: MD5 and SHA-1 have practical collisions.
    metadata:
      cwe: CWE-328
      confidence: HIGH
      remediation: Use sha256, or crypto.scrypt for passwords.
    patterns:
      - pattern-either:
          - pattern: $CRYPTO.createHash("$HASH")
          - pattern: createHash("$HASH")
      - metavariable-regex:
          metavariable: $HASH
          regex: (?i)^(md5|sha-?1)$
