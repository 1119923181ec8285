# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: java-sql-injection
    languages: [java]
    severity: ERROR
    message: Request data becomes part of an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: HIGH
      remediation: Use a PreparedStatement with ? for each value.
    mode: taint
    options: &numbers-are-safe
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - &request
        pattern-either:
          - patterns:
              - pattern: $OBJECT.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b(get(Parameter\w*|Headers?|QueryString|PathInfo|RequestURI|InputStream|Reader|Cookies
                    |Parts?))\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: (?i).*(req|request)(\(\))?$
          - patterns:
              - pattern: $UPLOAD.$NAME()
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(getOriginalFilename|getSubmittedFileName)\b$
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?@(Request|PathVariable|Cookie|ModelAttribute|\w+Param).*
              - pattern: $RESULT $METHOD(..., @$FROM(...) $TYPE $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $FROM
                  regex: |-
                    (?x)^(Request(Param|Body|Header|Part)|PathVariable|CookieValue|ModelAttribute|(Query|Path|Form
                    |Header|Cookie)Param)$
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: |-
                    (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult
                    |Principal|Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
              - focus-metavariable: $PARAM
          # Spring and JAX-RS also bind the parameters of a handler that have no annotation.
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?@(\w+Mapping|POST|PUT).*
              - pattern: "@$ROUTE(...) $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }"
              - metavariable-regex:
                  metavariable: $ROUTE
                  regex: ^((Request|Get|Post|Put|Patch|Delete)Mapping|POST|PUT)$
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: |-
                    (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult
                    |Principal|Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
              - focus-metavariable: $PARAM
    pattern-propagators: &builders
      - patterns:
          - pattern: $WHOLE.$NAME($PART)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(append|add)\b$
        from: $PART
        to: $WHOLE
      - pattern: $WHOLE.append(...).append($PART)
        from: $PART
        to: $WHOLE
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: $OBJECT.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(parse\w+|valueOf|fromString)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(Integer|Long|Double|Boolean|UUID)$
          # A record that the data selects is not the data.
          - patterns:
              - pattern: $STORE.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find(By|One|All)\w*|size)\b$
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $DB.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(execute(Query|Update|LargeUpdate)|prepare(Statement|Call)|create(Native|SQL)?Query
                        |addBatch|queryFor\w+|sqlRestriction)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(execute|query|update|batchUpdate|sql)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(jdbc\w*|template|statement|stmt|\bst|\bdb)(\(\))?$
              - pattern: (Statement $DB).execute($SQL, ...)
              - pattern: (JdbcTemplate $DB).$RUN($SQL, ...)
          - focus-metavariable: $SQL

  - id: java-sql-concatenated
    languages: [java]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Use a PreparedStatement with ? for each value.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - &input
        label: INPUT
        pattern-either:
          - *request
          - &parameter
            patterns:
              - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: |-
                    (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult
                    |Principal|Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
              - focus-metavariable: $PARAM
          # Struts and JSF put request data in fields.
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?(Action(Support)?\b|@(ManagedBean|Named)).*
              - pattern-inside: class $CLASS { ... private String $FIELD; ... }
              - pattern: $FIELD
          - patterns:
              - pattern: $NAME()
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \bget\w+\b$
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+|[(,]\s*(?=\\?'))(\\?['"])?%{0,2}"\s*(\+
          |\)\s*;\s*\w+\.append\()\s*\K[\w.]+(\(\))?
      # A chain of appends that puts a text there.
      - label: VALUE
        by-side-effect: true
        patterns:
          - pattern: $BUILDER.append("$TEXT").append($VALUE)
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?is).*(=|\blike|\border by|[(,]\s*')\s*'?%?$
          - pattern-not-inside: $BUILDER.append(...).append((int $VALUE))
          - metavariable-regex:
              metavariable: $VALUE
              regex: "[a-z]"
          - focus-metavariable: $BUILDER
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern-either:
              - pattern: String.format($TEXT, ...)
              - pattern: $TEXT.formatted(...)
              - pattern: MessageFormat.format($TEXT, ...)
          - metavariable-regex:
              metavariable: $TEXT
              constant-propagation: true
              regex: |-
                (?x)(?is).*([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
                |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(%s|\x27?\{)
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?(?i:execute|prepare|query|batch|update|sql|jdbc).*
          - *statement
      - requires: VALUE
        patterns:
          - pattern: $DB.execute($SQL, ...)
          - focus-metavariable: $SQL

  - id: java-mybatis-substitution
    languages: [java]
    severity: WARNING
    message: MyBatis pastes a value into an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: "Write #{name}, which binds the value, in place of ${name}."
    patterns:
      - pattern-regex: '@(Select|Insert|Update|Delete)\s*\(\s*\{?(\s*"(\\.|[^"\\])*"\s*[+,])*\s*"(\\.|[^"\\])*\$\{\w'

  - id: java-nosql-injection
    languages: [java]
    severity: ERROR
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: HIGH
      remediation: Build the query with Filters or Criteria.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new BasicQuery($FILTER, ...)
              - pattern: BasicDBObject.parse($FILTER)
              - pattern: Document.parse($FILTER)
              - pattern: Filters.where($FILTER)
              - pattern: $CALL("$where", $FILTER)
              - pattern: new $DOCUMENT("$where", $FILTER)
          - focus-metavariable: $FILTER

  - id: java-command-injection
    languages: [java]
    severity: ERROR
    message: Request data becomes part of a command line.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Give ProcessBuilder a fixed program, and the data as a separate argument.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - &shell
        patterns:
          - pattern-either:
              - pattern: Runtime.getRuntime().exec($COMMAND, ...)
              - pattern: (Runtime $RUNTIME).exec($COMMAND, ...)
              - pattern: new ProcessBuilder($COMMAND, ...)
              - pattern: (ProcessBuilder $BUILDER).command($COMMAND, ...)
              - pattern: CommandLine.parse($COMMAND, ...)
              - patterns:
                  - pattern-either:
                      - pattern: new ProcessBuilder($SHELL, "$FLAG", $COMMAND, ...)
                      - pattern: $BUILDER.command($SHELL, "$FLAG", $COMMAND, ...)
                  - metavariable-regex:
                      metavariable: $FLAG
                      regex: (?i)^[-/]c(ommand)?$
          - focus-metavariable: $COMMAND

  - id: java-shell-variable
    languages: [java]
    severity: WARNING
    message: A command line is put together from variables.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Give ProcessBuilder a fixed program, and the data as a separate argument.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - *input
      - &joined
        label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: '"..." + $VALUE'
          - pattern: String.format(...)
      - label: JOINED
        patterns:
          - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $TYPE
              regex: |-
                (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult|Principal
                |Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i)(cmd|command)
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern: new String[] {$SHELL, "-c", ...}
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns: [*shell]

  - id: java-code-injection
    languages: [java]
    severity: ERROR
    message: Request data is run as code.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Keep the script or expression constant, and pass the data as a variable.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - &evaluate
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $ENGINE.$NAME($CODE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(parseExpression|createValueExpression|createJexlExpression)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($CODE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(eval|evaluate)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(engine|shell|mvel|interpreter)(\(.*\))?$
              - pattern: Ognl.getValue($CODE, ...)
              - pattern: Eval.me($CODE)
              - pattern: (ScriptEngine $ENGINE).eval($CODE, ...)
          - focus-metavariable: $CODE

  - id: java-eval-variable
    languages: [java]
    severity: WARNING
    message: An argument is run as a script or an expression.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Keep the script or expression constant, and pass the data as a variable.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*parameter]
    pattern-sanitizers: [*harmless]
    pattern-sinks: [*evaluate]

  - id: java-template-injection
    languages: [java]
    severity: ERROR
    message: Request data becomes part of a template's source.
    metadata:
      cwe: CWE-1336
      confidence: HIGH
      remediation: Keep the template constant and pass the data as a variable.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $VELOCITY.evaluate($CONTEXT, $WRITER, $TAG, $SOURCE)
              - pattern: new Template($TITLE, $SOURCE, ...)
              - pattern: $LOADER.putTemplate($TITLE, $SOURCE)
              - pattern: $ENGINE.compileInline($SOURCE)
              - pattern: $ENGINE.getLiteralTemplate($SOURCE)
              - patterns:
                  - pattern: $OBJECT.$NAME($SOURCE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(process|render)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(templateEngine|jinjava)$
          - focus-metavariable: $SOURCE

  - id: java-ldap-injection
    languages: [java]
    severity: WARNING
    message: An LDAP filter is built by joining a value to it.
    metadata:
      cwe: CWE-90
      confidence: MEDIUM
      remediation: Write {0} in the filter, and pass the value as an argument.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*input, *joined]
    pattern-sanitizers:
      - *harmless
      - patterns:
          - pattern-either:
              - pattern: $CODEC.$NAME(...)
              - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b((?i:\w*(escape|encode)\w*))\b$
    pattern-sinks:
      - requires: JOINED
        patterns:
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?(?i)(ldap|naming|DirContext|uid=).*
              - patterns:
                  - pattern: $OBJECT.$NAME($BASE, $FILTER, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bsearch\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(ldap|ctx|context|dir|idc)
          - focus-metavariable: $FILTER

  - id: java-xpath-injection
    languages: [java]
    severity: WARNING
    message: An XPath expression is built by joining a value to it.
    metadata:
      cwe: CWE-643
      confidence: MEDIUM
      remediation: Keep the expression constant, and set an XPathVariableResolver.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*input, *joined]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $OBJECT.$NAME($XPATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(evaluate|compile)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(xpath|xp$)
              - patterns:
                  - pattern: $NODE.$NAME($XPATH)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(selectNodes|selectSingleNode)\b$
          - focus-metavariable: $XPATH

  - id: java-path-traversal
    languages: [java]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Keep only the file's name, or normalise the path and check its folder.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &file-name
        pattern-either:
          - pattern: new File(...).getName()
          - pattern: FilenameUtils.getName(...)
          - pattern: $PATH.getFileName()
          - pattern: $UPLOAD.getInputStream()
    pattern-sinks:
      # The name is reported where it becomes a path, unless only its last part is kept.
      - patterns:
          - pattern-either:
              - pattern: new File(...)
              - pattern: Paths.get(...)
              - pattern: Path.of(...)
              - pattern: (Path $FOLDER).resolve(...)
          - pattern-not-inside: new File(...).getName()
          - pattern-not-inside: $PATH.getFileName()
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: new $CALL($PATH, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: |-
                        (?x)^(File(Input|Output)Stream|FileReader|FileWriter|RandomAccessFile|(FileSystem
                        |ClassPath)Resource)$
              - pattern: $LOADER.getResourceAsStream($PATH)
              - patterns:
                  - pattern: $OBJECT.$NAME($PATH)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bresolve\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(dir|root|path|folder|location|base)
          - pattern-not: new $STREAM((File $FILE), ...)
          - pattern-not: new $STREAM((Path $FILE), ...)
          - focus-metavariable: $PATH

  - id: java-path-parameter
    languages: [java]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Keep only the file's name, or normalise the path and check its folder.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $TYPE
              regex: |-
                (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult|Principal
                |Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new File($FOLDER, $PATH)
              - pattern: new File($FOLDER + $PATH)
              - pattern: Paths.get($FOLDER, $PATH)
              - pattern: Path.of($FOLDER, $PATH)
              - pattern: $FOLDER.resolve($PATH)
              - pattern: new FileInputStream($FOLDER + $PATH)
          - focus-metavariable: $PATH

  - id: java-ssrf
    languages: [java]
    severity: ERROR
    message: Request data chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: HIGH
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    options: *numbers-are-safe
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
                  - pattern: $URL.$NAME(...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(openConnection|openStream)\b$
              - pattern: Jsoup.connect($URL)
              - pattern: HttpRequest.newBuilder($URL)
              - pattern: $BUILDER.uri($URL, ...)
              - pattern: new Request.Builder().url($URL)
              - pattern: new Socket($URL, ...)
              - patterns:
                  - pattern: new $CALL($URL)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^Http(Get|Post|Put|Head)$
              - patterns:
                  - pattern: $CLIENT.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((get|post)For(Object|Entity)|exchange)\b$
          - focus-metavariable: $URL

  - id: java-ssrf-parameter
    languages: [java]
    severity: WARNING
    message: An argument chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: LOW
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $TYPE
              regex: |-
                (?x)^(?!(int|long|boolean|double|Integer|Long|Boolean|UUID|Model|ModelMap|BindingResult|Principal
                |Authentication|Locale|HttpSession|HttpServlet\w+|RedirectAttributes)$)
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks: [*fetch]

  - id: java-open-redirect
    languages: [java]
    severity: WARNING
    message: Request data chooses the site that a redirect leads to.
    metadata:
      cwe: CWE-601
      confidence: HIGH
      remediation: Look the target up in a fixed list, or start it with a constant path.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $RESPONSE.sendRedirect($URL)
              - pattern: new RedirectView($URL, ...)
              - pattern: '"redirect:" + $URL'
              - pattern: $HEADERS.$SET("Location", $URL)
              - pattern: $HEADERS.$SET(HttpHeaders.LOCATION, $URL)
              - pattern: $HEADERS.setLocation($URL)
              - pattern: Response.seeOther($URL)
              - pattern: Response.temporaryRedirect($URL)
          - focus-metavariable: $URL

  - id: java-reflected-xss
    languages: [java]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Render a template that escapes it, or call HtmlUtils.htmlEscape.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - label: REQUEST
        patterns: [*request]
      - label: MARKUP
        patterns:
          - pattern: '"$TEXT"'
          - metavariable-regex:
              metavariable: $TEXT
              regex: (?s).*</?[a-zA-Z]\w*[\s>/]
    pattern-propagators: *builders
    pattern-sanitizers:
      - *harmless
      - patterns:
          - pattern-either:
              - pattern: $CODEC.$NAME(...)
              - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b((?i:\w*(escape|encode|sanitize|clean|forHtml|toJson)\w*))\b$
    pattern-sinks:
      - requires: REQUEST
        patterns:
          - patterns:
              - pattern-either:
                  - pattern: $RESPONSE.getWriter().$NAME($HTML, ...)
                  - pattern: (PrintWriter $WRITER).$NAME($HTML, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(print|println|write|append)\b$
          - focus-metavariable: $HTML
      - requires: REQUEST and MARKUP
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?"[^"\n]*</?[a-zA-Z]\w*[\s>/][^\n]*".*
          - pattern: return $HTML;
          - focus-metavariable: $HTML

  - id: java-deserialize-request
    languages: [java]
    severity: ERROR
    message: Data from the network is deserialised, which can let its sender run code.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Exchange data as JSON, bound to a fixed class.
    mode: taint
    pattern-sources:
      - *request
      - pattern: (Socket $SOCKET).getInputStream()
    pattern-sinks:
      - &deserialize
        patterns:
          - pattern-either:
              - pattern: new ObjectInputStream($DATA)
              - pattern: new XMLDecoder($DATA)
              - pattern: $XSTREAM.fromXML($DATA)
              - pattern: SerializationUtils.deserialize($DATA)
              - pattern: new Yaml().load($DATA)
              - patterns:
                  - pattern-inside: |
                      $YAML = new Yaml();
                      ...
                  - pattern: $YAML.load($DATA)
          - focus-metavariable: $DATA

  - id: java-deserialize-parameter
    languages: [java]
    severity: WARNING
    message: An argument is deserialised, which can let whoever wrote it run code.
    metadata:
      cwe: CWE-502
      confidence: MEDIUM
      remediation: Exchange data as JSON, bound to a fixed class.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sinks: [*deserialize]

  - id: java-xml-default-parser
    languages: [java]
    severity: WARNING
    message: By default this XML parser fetches files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: MEDIUM
      remediation: Turn the disallow-doctype-decl feature on, or SUPPORT_DTD off.
    patterns:
      - pattern-either:
          - patterns:
              - pattern: $OBJECT.$NAME()
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(newInstance|newFactory)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(DocumentBuilder|SAXParser|XMLInput)Factory$
          - pattern: XMLReaderFactory.createXMLReader()
          - pattern: new SAXReader()
          - pattern: new SAXBuilder()
      - pattern-inside: $RESULT $METHOD(...) { ... }
      # The method sets features of the parser, or only makes an empty document.
      - pattern-not-inside:
          patterns:
            - pattern: $RESULT $METHOD(...) { ... $PARSER.$SET(...); ... }
            - metavariable-regex:
                metavariable: $SET
                regex: ^(set(Feature|Property|Attribute|EntityResolver)|newDocument)$

  - id: java-mass-assignment
    languages: [java]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: Bind the request to a class that has only the fields that may be set.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?@(RequestBody|ModelAttribute).*
          - pattern: $RESULT $METHOD(..., @$FROM(...) $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $FROM
              regex: ^(RequestBody|ModelAttribute)$
          - metavariable-regex:
              metavariable: $TYPE
              regex: (?i)(?!.*(dto|form|request|command|string)$)
          - focus-metavariable: $PARAM
      - pattern: $REQUEST.getParameterMap()
    pattern-sanitizers:
      - patterns:
          - pattern: $RECORD.$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b((get|is)(?!ParameterMap)\w*)\b$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $STORE.$NAME($FIELDS)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(save|saveAndFlush|persist|merge)\b$
              - pattern: BeanUtils.populate($RECORD, $FIELDS)
              - pattern: BeanUtils.copyProperties($FIELDS, $RECORD)
          - focus-metavariable: $FIELDS

  - id: java-xml-external-entities
    languages: [java]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Turn external entities off, and disallow-doctype-decl on.
    pattern-either:
      - pattern: $PARSER.setFeature("=~/.*external-(general|parameter)-entities$/", true)
      - pattern: $FACTORY.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, true)

  - id: java-tls-unverified
    languages: [java]
    severity: WARNING
    message: Any certificate or host name is accepted.
    metadata:
      cwe: CWE-295
      confidence: HIGH
      remediation: Keep the default checks; put a private CA in a trust store.
    pattern-either:
      - pattern: void checkServerTrusted(...) { }
      - pattern: $CLIENT.setHostnameVerifier(($HOST, $SESSION) -> true)
      - pattern: NoopHostnameVerifier.INSTANCE

  - id: java-weak-cipher
    languages: [java]
    severity: WARNING
    message: DES, RC4 and ECB mode, which plain "AES" selects, do not keep data secret.
    metadata:
      cwe: CWE-327
      confidence: HIGH
      remediation: Use AES/GCM/NoPadding with a fresh nonce for each message.
    pattern: Cipher.getInstance("=~/^(DES|RC2|RC4|AES$|AES\/ECB)/i", ...)

  - id: java-weak-hash
    languages: [java]
    severity: INFO
    message: MD5 and SHA-1 have practical collisions.
    metadata:
      cwe: CWE-328
      confidence: HIGH
      remediation: Use SHA-256, or PBKDF2 for passwords.
    pattern: MessageDigest.getInstance("=~/^(MD2|MD5|SHA-?1)$/i", ...)
