# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: python-sql-injection
    languages: [python]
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
              - pattern-either:
                  - pattern: flask.request.$NAME
                  - pattern: request.$NAME
                  - pattern: self.request.$NAME
                  - pattern: req.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b(args|form|values|json|get_json|data|get_data|cookies|headers|files|stream|query_string
                    |url|full_path|GET|POST|COOKIES|FILES|body|query_params|path_params|query|match_info|rel_url
                    |post|params|arguments)\b$
          - patterns:
              - pattern: self.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(get_(query_|body_)?arguments?|get_cookie)\b$
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?@\w+\.(route|get|post|put|patch|delete)\(.*
              - pattern-inside: |
                  @$APP.$ROUTE("=~/^\//", ...)
                  def $VIEW(..., $PARAM, ...): ...
              - metavariable-regex:
                  metavariable: $ROUTE
                  regex: ^(route|get|post|put|patch|delete)$
              - metavariable-regex:
                  metavariable: $PARAM
                  regex: ^(?!(self|request|response)$)
              - pattern-not-inside: |
                  @$APP.$ROUTE("=~/^\/[^<]*(<(int|float|uuid):\w+>[^<]*)+$/", ...)
                  def $VIEW(...): ...
              - pattern-not-inside: "def $VIEW(..., $PARAM: int, ...): ..."
              - pattern-not-inside: "def $VIEW(..., $PARAM=Depends(...), ...): ..."
              - focus-metavariable: $PARAM
          # The arguments of a GraphQL resolver.
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?def (resolve_|mutate).*
              - pattern: "def $RESOLVER($ROOT, info, ..., $PARAM, ...): ..."
              - focus-metavariable: $PARAM
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: $NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(int|float|bool|len|get_object_or_404)\b$
          - pattern: uuid.UUID(...)
          - pattern: $ARGS.get(..., type=int, ...)
          # A record that the data selects is not the data.
          - patterns:
              - pattern: $MODEL.objects.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(get|filter|create)\b$
          - patterns:
              - pattern: $QUERY.$NAME()
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(first|fetchone|fetchall|hexdigest)\b$
      # Query builders bind or quote what they are given.
      - &bound
        patterns:
          - pattern: $QUERY.$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(where|values|filter_by|bindparams|mogrify|quote_name|Identifier|Literal)\b$
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $DB.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(execute|executemany|executescript|execute_sql|exec_driver_sql|raw|fetchrow|fetchval
                        |read_sql|read_sql_query)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(fetch|fetch_all|fetch_one|query)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(conn|connection|pool|database)$
              - pattern: text($SQL)
              - pattern: sqlalchemy.text($SQL)
              - pattern: sqlalchemy.sql.text($SQL)
              - pattern: db.text($SQL)
              - pattern: RawSQL($SQL, ...)
              - pattern: $QUERY.extra(..., where=$SQL, ...)
          - focus-metavariable: $SQL

  - id: python-sql-formatted
    languages: [python]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    pattern-sources:
      - label: INPUT
        pattern-either:
          - *request
          - &parameter
            patterns:
              - pattern: "def $FUNCTION(..., $PARAM, ...): ..."
              - pattern-not: "def $FUNCTION(..., $PARAM: int, ...): ..."
              - focus-metavariable: $PARAM
          - pattern: input(...)
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
          |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(\{[^{}\n]+\}|["']{1,3}\s*\+[\s\\]*[\w.]+(\([\w.]+\))?)
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern-either:
              - pattern: $TEXT % $VALUES
              - pattern: $TEXT.format(...)
          - metavariable-regex:
              metavariable: $TEXT
              constant-propagation: true
              regex: |-
                (?x)(?is).*([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
                |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}((?<![^%]%)%[s(]|\{)
    pattern-sanitizers: [*harmless, *bound]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: python-nosql-injection
    languages: [python]
    severity: ERROR
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: HIGH
      remediation: Convert each value with str(), and do not use $where.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - pattern: ObjectId(...)
    pattern-sinks:
      - patterns:
          - pattern: '{..., "$where": $FILTER, ...}'
          - focus-metavariable: $FILTER
      - patterns:
          - patterns:
              - pattern: $COLLECTION.$NAME($FILTER, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find|find_one|find_one_and_\w+|(update|delete)_(one|many)|count_documents)\b$
          - metavariable-regex:
              metavariable: $COLLECTION
              regex: (?i).*(db|mongo|coll|client|users)
          - pattern-not: "$COLLECTION.$NAME({..., $KEY: str(...), ...}, ...)"
          - pattern-not: "$COLLECTION.$NAME({$KEY: request.args[...]}, ...)"
          - focus-metavariable: $FILTER

  - id: python-command-injection
    languages: [python]
    severity: ERROR
    message: Request data reaches a shell.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Pass a list of arguments to subprocess.run, without shell=True.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - pattern-either:
          - pattern: shlex.quote(...)
          - pattern: shlex.join(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - &shell
                pattern-either:
                  - pattern: os.system($COMMAND)
                  - pattern: os.popen($COMMAND, ...)
                  - pattern: subprocess.getoutput($COMMAND, ...)
                  - pattern: subprocess.getstatusoutput($COMMAND, ...)
                  - pattern: subprocess.$RUN($COMMAND, ..., shell=True, ...)
                  - pattern: asyncio.create_subprocess_shell($COMMAND, ...)
                  - pattern: $SSH.exec_command($COMMAND, ...)
                  - pattern: subprocess.$RUN(["=~/sh$/", "-c", $COMMAND, ...], ...)
              - pattern: subprocess.$RUN([$COMMAND, ...], ...)
              - pattern: subprocess.$RUN($COMMAND.split(...), ...)
              - pattern: subprocess.$RUN(shlex.split($COMMAND), ...)
          - focus-metavariable: $COMMAND

  - id: python-shell-variable
    languages: [python]
    severity: WARNING
    message: A shell runs a command that is not a constant.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Pass a list of arguments to subprocess.run, without shell=True.
    patterns:
      - *shell
      - pattern-not: $CALL("...", ...)
      - pattern-not: $CALL([..., "-c", "..."], ...)
      - pattern-not: $CALL(<... shlex.$QUOTE(...) ...>, ...)

  - id: python-code-injection
    languages: [python]
    severity: ERROR
    message: Outside data is run as Python code.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Parse the data with json.loads or ast.literal_eval.
    mode: taint
    pattern-sources:
      - *request
      - pattern: input(...)
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - &evaluate
                pattern-either:
                  - pattern: eval($CODE, ...)
                  - pattern: exec($CODE, ...)
              - pattern: ImageMath.eval($CODE, ...)
              - pattern: PIL.ImageMath.eval($CODE, ...)
          - focus-metavariable: $CODE

  - id: python-eval-variable
    languages: [python]
    severity: WARNING
    message: Text that is not a constant is run as Python code.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Parse the data with json.loads or ast.literal_eval.
    patterns:
      - *evaluate
      - pattern-not: $CALL("...", ...)
      - pattern-not: $CALL(compile(...), ...)

  - id: python-template-injection
    languages: [python]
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
                  - pattern: $CALL($SOURCE, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b(\w+\.){0,4}(render_template_string|from_string)$
              - pattern: jinja2.Template($SOURCE, ...)
              - pattern: django.template.Template($SOURCE, ...)
              - pattern: mako.template.Template($SOURCE, ...)
              - pattern: tornado.template.Template($SOURCE, ...)
          - focus-metavariable: $SOURCE

  - id: python-template-variable
    languages: [python]
    severity: WARNING
    message: A template's source is put together from variables.
    metadata:
      cwe: CWE-1336
      confidence: MEDIUM
      remediation: Keep the template constant and pass the data as a variable.
    mode: taint
    pattern-sources:
      - &input
        label: INPUT
        pattern-either: [*request, *parameter]
      - &joined
        label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: '"..." + $VALUE'
          - pattern: '"..." % $VALUE'
          - pattern: '"...".format(...)'
          - pattern: f"..."
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns: [*template]

  - id: python-ldap-injection
    languages: [python]
    severity: WARNING
    message: An LDAP filter is built by joining a value to it.
    metadata:
      cwe: CWE-90
      confidence: MEDIUM
      remediation: Escape it with escape_filter_chars.
    mode: taint
    pattern-sources: [*input, *joined]
    pattern-sanitizers:
      - *harmless
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: .*(escape_filter_chars|filter_format)$
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $LDAP.$NAME($BASE, $SCOPE, $FILTER, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bsearch(_ext)?_st?\b$
              - pattern: $LDAP.search(..., search_filter=$FILTER, ...)
              - patterns:
                  - pattern: $OBJECT.$NAME($BASE, $FILTER, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bsearch\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(ldap|conn)
          - focus-metavariable: $FILTER

  - id: python-xpath-injection
    languages: [python]
    severity: WARNING
    message: An XPath expression is built by joining a value to it.
    metadata:
      cwe: CWE-643
      confidence: MEDIUM
      remediation: Keep the expression constant and pass values as XPath variables.
    mode: taint
    pattern-sources: [*input, *joined]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-either:
              - pattern: $TREE.xpath($XPATH, ...)
              - pattern: lxml.etree.XPath($XPATH, ...)
          - focus-metavariable: $XPATH

  - id: python-nosql-where
    languages: [python]
    severity: WARNING
    message: MongoDB runs JavaScript that is put together from variables.
    metadata:
      cwe: CWE-943
      confidence: MEDIUM
      remediation: Use query operators such as $eq in place of $where.
    mode: taint
    pattern-sources: [*input, *joined]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?\$where.*
          - pattern: '{..., "$where": $FILTER, ...}'
          - focus-metavariable: $FILTER

  - id: python-path-traversal
    languages: [python]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Use send_from_directory or werkzeug's safe_join.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &file-name
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: .*(basename|secure_filename|safe_join|get_valid_filename)$
    pattern-sinks:
      - &open
        pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: open($PATH, ...)
                  - pattern: io.open($PATH, ...)
                  - pattern: codecs.open($PATH, ...)
                  - pattern: aiofiles.open($PATH, ...)
                  - pattern: flask.send_file($PATH, ...)
                  - pattern: flask.send_from_directory($PATH, ...)
                  - pattern: fastapi.responses.FileResponse($PATH, ...)
                  - pattern: web.FileResponse($PATH, ...)
                  - patterns:
                      - pattern-either:
                          - pattern: os.$NAME($PATH, ...)
                          - pattern: shutil.$NAME($PATH, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(remove|unlink|listdir|rename|rmtree|copy|copyfile|move)\b$
                  - patterns:
                      - pattern: $PATH.$NAME(...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b((read|write)_(text|bytes))\b$
              - focus-metavariable: $PATH
          - patterns:
              - pattern: $UPLOAD.save($PATH)
              - metavariable-regex:
                  metavariable: $PATH
                  regex: (?i).*(path|file_?name)
              - focus-metavariable: $PATH

  - id: python-path-parameter
    languages: [python]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Use send_from_directory or werkzeug's safe_join.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern: "def $FUNCTION(..., $PARAM, ...): ..."
          - pattern-not: "def $FUNCTION(..., $PARAM: int, ...): ..."
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: os.path.join($FOLDER, ..., $LAST)
          - pattern: $FOLDER / $LAST
          - pattern: $FOLDER + $LAST
          - pattern: f"..."
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns: [*open]

  - id: python-ssrf
    languages: [python]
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
                      - pattern: requests.$NAME($URL, ...)
                      - pattern: requests.$NAME(..., url=$URL, ...)
                      - pattern: httpx.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(get|post|put|patch|delete|head)\b$
              - pattern: requests.request($METHOD, $URL, ...)
              - patterns:
                  - pattern: $CALL($URL, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b(\w+\.){0,4}(urlopen|urlretrieve|HTTPS?Connection)$
              - pattern: AsyncHTTPClient().fetch($URL, ...)
              - pattern: http_client.fetch($URL, ...)
              - patterns:
                  - pattern-either:
                      - pattern-inside: "with $OPEN(...) as $CLIENT: ..."
                      - pattern-inside: "async with $OPEN(...) as $CLIENT: ..."
                      - pattern-inside: |
                          $CLIENT = $OPEN(...)
                          ...
                  - metavariable-regex:
                      metavariable: $OPEN
                      regex: ^(requests\.Session|(aiohttp\.)?ClientSession|httpx\.(Async)?Client)$
                  - patterns:
                      - pattern: $CLIENT.$NAME($URL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(get|post|put|head)\b$
          - focus-metavariable: $URL

  - id: python-ssrf-parameter
    languages: [python]
    severity: WARNING
    message: An argument chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: LOW
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: "def $FUNCTION(..., $PARAM, ...): ..."
          - pattern-not: "def $FUNCTION(..., $PARAM: int, ...): ..."
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks: [*fetch]

  - id: python-open-redirect
    languages: [python]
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
              regex: (?i).*(url_for|reverse|reverse_lazy|url_path_join|(safe|valid)\w*)$
      - pattern: request.url
      - patterns:
          - pattern-either:
              - pattern-inside: "if <... $CHECK($URL, ...) ...>: ..."
              - pattern-inside: "if <... $CHECK(url=$URL, ...) ...>: ..."
              - pattern-inside: |
                  if not $CHECK($URL, ...): ...
                  ...
          - metavariable-regex:
              metavariable: $CHECK
              regex: .*(url_has_allowed_host_and_scheme|is_safe\w*)$
          - pattern: $URL
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($URL, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: |-
                        (?x)^\b(\w+\.)?(redirect|HttpResponse(Permanent)?Redirect|RedirectResponse|HTTPFound
                        |HTTPSeeOther)$
              - pattern: RedirectResponse(url=$URL, ...)
          - focus-metavariable: $URL

  - id: python-reflected-xss
    languages: [python]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Render a template that escapes it, or call html.escape.
    mode: taint
    pattern-sources:
      - label: REQUEST
        patterns: [*request]
      - label: MARKUP
        pattern-either:
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?</?[a-zA-Z].*
              - pattern: '"$TEXT"'
              - metavariable-regex:
                  metavariable: $TEXT
                  regex: (?s).*</?[a-zA-Z]\w*[\s>/]
          - pattern-regex: </?[a-zA-Z][^<>\n]*>[^<\n"]*\{[^{}\n]+\}
    pattern-sanitizers:
      - *harmless
      - &escaped
        exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: |-
                (?x)(?i)^\b(\w+\.){0,4}\w*(escape|clean|sanitize|quote|format_html|render|jsonify|dumps
                |json_?response|redirect|url_for|reverse)\w*$
    pattern-sinks:
      - requires: REQUEST
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($HTML, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b(\w+\.)?(mark_safe|Markup|SafeString|HTMLResponse)$
              - pattern: HttpResponse($HTML)
              - pattern: django.http.HttpResponse($HTML)
          - focus-metavariable: $HTML
      - requires: REQUEST and MARKUP
        patterns:
          - pattern-either:
              - pattern: return $HTML
              - pattern: self.write($HTML)
              - pattern: self.finish($HTML)
          - focus-metavariable: $HTML
      # Flask serves any text as HTML.
      - requires: REQUEST
        patterns:
          - pattern-inside: |
              @$APP.route(...)
              def $VIEW(...): ...
          - pattern-either:
              - pattern: return $HTML
              - pattern: make_response($HTML, ...)
              - pattern: flask.make_response($HTML, ...)
          - metavariable-regex:
              metavariable: $HTML
              regex: f?["']
          - focus-metavariable: $HTML

  - id: python-html-variable
    languages: [python]
    severity: WARNING
    message: Markup that holds a value is marked as safe, so the template will not escape it.
    metadata:
      cwe: CWE-79
      confidence: LOW
      remediation: Build the markup with format_html or Markup.format.
    mode: taint
    pattern-sources: [*input, *joined]
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - patterns:
              - pattern: $NAME($HTML)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(mark_safe|Markup)\b$
          - focus-metavariable: $HTML

  - id: python-autoescape-off
    languages: [python]
    severity: WARNING
    message: Templates will write values into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Pass autoescape=True, or select_autoescape().
    patterns:
      - pattern-inside:
          pattern-regex: (?s)\A.*?autoescape.*
      - pattern-either:
          - pattern: $CONFIGURE(..., autoescape=False, ...)
          - pattern: '{..., "autoescape": False, ...}'

  - id: python-pickle-request
    languages: [python]
    severity: ERROR
    message: Data from the network is unpickled, which lets its sender run code.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Exchange data as JSON.
    mode: taint
    pattern-sources:
      - *request
      - pattern: $SOCKET.recv(...)
    pattern-sinks:
      - patterns:
          - &unpickle
            patterns:
              - pattern-either:
                  - pattern: pickle.$NAME($DATA, ...)
                  - pattern: cPickle.$NAME($DATA, ...)
                  - pattern: dill.$NAME($DATA, ...)
                  - pattern: marshal.$NAME($DATA, ...)
                  - pattern: jsonpickle.$NAME($DATA, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(loads?|decode)\b$
          - focus-metavariable: $DATA

  - id: python-pickle-parameter
    languages: [python]
    severity: WARNING
    message: An argument is unpickled, which lets whoever wrote it run code.
    metadata:
      cwe: CWE-502
      confidence: MEDIUM
      remediation: Exchange data as JSON.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: "def $FUNCTION(..., $PARAM, ...): ..."
          - metavariable-regex:
              metavariable: $PARAM
              regex: ^(?!(self|cls)$)
          - focus-metavariable: $PARAM
    pattern-sanitizers:
      - pattern: open(...)
      - pattern: pickle.dumps(...)
    pattern-sinks:
      - patterns:
          - *unpickle
          - focus-metavariable: $DATA

  - id: python-xml-external-entities
    languages: [python]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Parse with defusedxml, or with resolve_entities=False.
    pattern-either:
      - pattern: $PARSER(..., resolve_entities=True, ...)
      - pattern: $PARSER(..., load_dtd=True, ..., no_network=False, ...)
      - patterns:
          - pattern: $PARSER.setFeature($FEATURE, True)
          - metavariable-regex:
              metavariable: $FEATURE
              regex: .*external[_-]

  - id: python-xml-request
    languages: [python]
    severity: WARNING
    message: Request data is parsed by lxml, which before version 5 reads the files that a document names.
    metadata:
      cwe: CWE-611
      confidence: MEDIUM
      remediation: Parse with defusedxml, or pass a parser made with resolve_entities=False.
    mode: taint
    pattern-sources: [*request]
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: lxml.etree.$NAME($XML)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(fromstring|parse|XML)\b$
          - focus-metavariable: $XML

  - id: python-mass-assignment
    languages: [python]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: HIGH
      remediation: Copy the fields that may be set by name, or use a form that lists them.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: request.$NAME
              - pattern: flask.request.$NAME
              - pattern: self.request.$NAME
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(json|form|data|POST|get_json|body)\b$
    pattern-sanitizers:
      - pattern: $DATA["..."]
      - pattern: $DATA.get("...", ...)
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i).*(form|serializer|schema|load|validate\w*)(\(\))?$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL(..., **$FIELDS)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b([A-Z]\w*|[\w()]+(\.[\w()]+){0,4}\.(create|create_user|update|update_or_create))$
              - pattern: setattr($RECORD, $FIELDS, $VALUE)
              - pattern: $RECORD.__dict__.update($FIELDS)
          - focus-metavariable: $FIELDS

  - id: python-yaml-unsafe-load
    languages: [python]
    severity: ERROR
    message: This YAML loader builds any Python object that the document names.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Use yaml.safe_load.
    pattern-either:
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.unsafe_load_all(...)
      - patterns:
          - pattern: yaml.load($TEXT)
          - pattern-inside: |
              import yaml
              ...
      - patterns:
          - pattern-either:
              - pattern: yaml.$LOAD($TEXT, yaml.$LOADER)
              - pattern: yaml.$LOAD($TEXT, Loader=yaml.$LOADER)
          - metavariable-regex:
              metavariable: $LOADER
              regex: ^C?(Unsafe)?Loader$

  - id: python-tls-unverified
    languages: [python]
    severity: WARNING
    message: The server's certificate is not checked.
    metadata:
      cwe: CWE-295
      confidence: HIGH
      remediation: Leave verification on; for a private CA, pass its file.
    pattern-either:
      - pattern: requests.$METHOD(..., verify=False, ...)
      - pattern: httpx.$METHOD(..., verify=False, ...)
      - pattern: ssl._create_unverified_context(...)

  - id: python-jwt-unverified
    languages: [python]
    severity: WARNING
    message: A token is decoded without checking its signature.
    metadata:
      cwe: CWE-347
      confidence: HIGH
      remediation: Give jwt.decode the key and a list of algorithms.
    pattern-either:
      - pattern: 'jwt.decode(..., options={..., "verify_signature": False, ...}, ...)'
      - pattern: jwt.decode(..., verify=False, ...)

  - id: python-flask-debug
    languages: [python]
    severity: WARNING
    message: Flask's debugger gives a Python console to whoever reaches it.
    metadata:
      cwe: CWE-489
      confidence: HIGH
      remediation: Remove debug=True; use flask run --debug while developing.
    patterns:
      - pattern-inside: |
          $APP = flask.Flask(...)
          ...
      - pattern: $APP.run(..., debug=True, ...)

  - id: python-weak-hash
    languages: [python]
    severity: INFO
    message: MD5 and SHA-1 have practical collisions.
    metadata:
      cwe: CWE-328
      confidence: HIGH
      remediation: Use SHA-256, scrypt for passwords, or say usedforsecurity=False.
    patterns:
      - pattern-either:
          - pattern: hashlib.md5(...)
          - pattern: hashlib.sha1(...)
      - pattern-not: $HASH(..., usedforsecurity=False, ...)

  - id: python-mktemp
    languages: [python]
    severity: WARNING
    message: Another process can create this temporary file first.
    metadata:
      cwe: CWE-377
      confidence: HIGH
      remediation: Use tempfile.NamedTemporaryFile or tempfile.mkstemp.
    pattern: tempfile.mktemp(...)
