# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: go-sql-injection
    languages: [go]
    severity: ERROR
    message: Request data becomes part of an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: HIGH
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    options: &numbers-are-safe
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - &request
        pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: "($REQUEST : *http.Request).$NAME"
                  - pattern: $CONTEXT.Request.$NAME
                  - pattern: $CONTEXT.Request().$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b(URL|Form|PostForm|FormValue|PostFormValue|FormFile|PathValue|Header|Body|Cookie
                    |Referer)\b$
          - patterns:
              - pattern-either:
                  - pattern: "($CONTEXT : *gin.Context).$NAME(...)"
                  - pattern: "($CONTEXT : echo.Context).$NAME(...)"
                  - pattern: "($CONTEXT : *fiber.Ctx).$NAME(...)"
                  - pattern: "($CONTEXT : fiber.Ctx).$NAME(...)"
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b((Default|Get)?(Query|PostForm)|QueryParam|Params?|FormValue|FormFile|GetHeader|Cookies?
                    |Body|GetRawData)\b$
          - pattern: mux.Vars(...)
          - pattern: chi.URLParam(...)
          - pattern: "($PARAMS : httprouter.Params).ByName(...)"
      - &bound-body
        by-side-effect: true
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CONTEXT.$NAME(&$BODY)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((Should)?Bind\w*|BodyParser|QueryParser)\b$
              - pattern: "json.NewDecoder(($REQUEST : *http.Request).Body).Decode(&$BODY)"
          - focus-metavariable: $BODY
    pattern-propagators: &builders
      - pattern: $WHOLE.WriteString($PART)
        from: $PART
        to: $WHOLE
      - pattern: fmt.Fprintf(&$WHOLE, ..., $PART, ...)
        from: $PART
        to: $WHOLE
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: strconv.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(Atoi|Itoa|Parse\w+|FormatInt)\b$
          - pattern: uuid.Parse(...)
          - pattern: len(...)
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $DB.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(Query|QueryRow|Queryx|QueryRowx|Exec|MustExec|Prepare|Preparex|Raw|Where|Or|Order
                        |Having|Joins|NamedExec|NamedQuery)\b$
              - patterns:
                  - pattern: $DB.$NAME($CTX, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((Query|QueryRow|Queryx|Exec|Prepare)Context)\b$
              - patterns:
                  - pattern: $DB.$NAME(ctx, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Query|QueryRow|Exec)\b$
              - patterns:
                  - pattern: $DB.$NAME(&$ROWS, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Get|Select)\b$
              - patterns:
                  - pattern: $DB.$NAME($CTX, &$ROWS, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((Get|Select)Context)\b$
          - metavariable-regex:
              metavariable: $DB
              regex: (?!(c|ctx)$)
          # Not a condition given as a struct or a map.
          - metavariable-regex:
              metavariable: $SQL
              regex: (?!&|ctx$|map\[|[\w.]+\{)
          - focus-metavariable: $SQL

  - id: go-sql-concatenated
    languages: [go]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - label: INPUT
        pattern-either:
          - *request
          - patterns:
              - pattern-either:
                  - pattern: func $FUNCTION(..., $PARAM $TYPE, ...) { ... }
                  - pattern: func ($SELF $OWNER) $FUNCTION(..., $PARAM $TYPE, ...) { ... }
              - focus-metavariable: $PARAM
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern: '"$TEXT" + strings.Join(...)'
          - metavariable-regex:
              metavariable: $TEXT
              regex: .*'$
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
          |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}["`]\s*\+\s*[\w.]+(\([\w.]+[,)])?
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern: fmt.Sprintf($TEXT, ...)
          - metavariable-regex:
              metavariable: $TEXT
              constant-propagation: true
              regex: |-
                (?x)(?is).*([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
                |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}%[sv]
    pattern-propagators: *builders
    pattern-sanitizers:
      - *harmless
      - pattern: pq.QuoteLiteral(...)
      - pattern: pq.QuoteIdentifier(...)
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: go-nosql-injection
    languages: [go]
    severity: ERROR
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: HIGH
      remediation: Use query operators such as $eq in place of $where.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: 'bson.M{..., "$where": $FILTER, ...}'
              - pattern: bson.UnmarshalExtJSON($FILTER, ...)
          - focus-metavariable: $FILTER

  - id: go-command-injection
    languages: [go]
    severity: ERROR
    message: Request data reaches a shell, or names the program to run.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Run a fixed program, and pass the data as a separate argument.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: exec.Command($COMMAND, ...)
              - pattern: exec.CommandContext($CTX, $COMMAND, ...)
              - &shell
                patterns:
                  - pattern-either:
                      - pattern: exec.Command("$SHELL", "$FLAG", $COMMAND, ...)
                      - pattern: exec.CommandContext($CTX, "$SHELL", "$FLAG", $COMMAND, ...)
                  - metavariable-regex:
                      metavariable: $SHELL
                      regex: .*\b((ba|z|da)?sh|cmd|powershell)(\.exe)?$
                  - metavariable-regex:
                      metavariable: $FLAG
                      regex: (?i)^[-/]c(ommand)?$
          - focus-metavariable: $COMMAND

  - id: go-shell-variable
    languages: [go]
    severity: WARNING
    message: A shell runs a command that is not a constant.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Run a fixed program, and pass the data as a separate argument.
    patterns:
      - *shell
      - pattern-not: $CALL(..., "$FLAG", "...", ...)

  - id: go-template-injection
    languages: [go]
    severity: ERROR
    message: Request data becomes part of a template's source.
    metadata:
      cwe: CWE-1336
      confidence: HIGH
      remediation: Keep the template constant and pass the data to Execute.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $OBJECT.$NAME($SOURCE)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \bParse\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: template\.New\(
          - focus-metavariable: $SOURCE

  - id: go-ldap-injection
    languages: [go]
    severity: ERROR
    message: Request data becomes part of an LDAP filter.
    metadata:
      cwe: CWE-90
      confidence: HIGH
      remediation: Escape it with ldap.EscapeFilter.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers:
      - *harmless
      - pattern: ldap.EscapeFilter(...)
    pattern-sinks:
      - pattern: ldap.NewSearchRequest(...)

  - id: go-path-traversal
    languages: [go]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Open it with os.OpenInRoot.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers:
      - *harmless
      - &file-name
        pattern-either:
          - pattern: filepath.Base(...)
          - pattern: path.Base(...)
          - pattern: filepath.Ext(...)
          - pattern: $PATH.Clean("/" + $NAME)
    pattern-sinks:
      - &open
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: os.$NAME($PATH, ...)
                      - pattern: ioutil.$NAME($PATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Open|OpenFile|ReadFile|ReadDir|WriteFile|Create|Remove|RemoveAll)\b$
              - pattern: http.ServeFile($WRITER, $REQUEST, $PATH)
              - pattern: $CONTEXT.SaveUploadedFile($UPLOAD, $PATH)
              - pattern: $CONTEXT.SaveFile($UPLOAD, $PATH)
              - patterns:
                  - pattern-either:
                      - pattern: "($CONTEXT : *gin.Context).$NAME($PATH, ...)"
                      - pattern: "($CONTEXT : echo.Context).$NAME($PATH, ...)"
                      - pattern: "($CONTEXT : *fiber.Ctx).$NAME($PATH, ...)"
                      - pattern: "($CONTEXT : fiber.Ctx).$NAME($PATH, ...)"
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(File|FileAttachment|Attachment|SendFile|Download)\b$
          - focus-metavariable: $PATH

  - id: go-path-parameter
    languages: [go]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Open it with os.OpenInRoot.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern-either:
              - pattern: func $FUNCTION(..., $PARAM $TYPE, ...) { ... }
              - pattern: func ($SELF $OWNER) $FUNCTION(..., $PARAM $TYPE, ...) { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: filepath.Join($FOLDER, ..., $LAST)
          - pattern: path.Join($FOLDER, ..., $LAST)
          - pattern: $FOLDER + $LAST
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns: [*open]

  - id: go-ssrf
    languages: [go]
    severity: ERROR
    message: Request data chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: HIGH
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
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
                  - pattern: $OBJECT.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Get|Head|Post|PostForm)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: ^\b(http|(\w+\.){0,4}(http|Default)?[cC]lient)$
              - pattern: http.NewRequest($METHOD, $URL, ...)
              - pattern: http.NewRequestWithContext($CTX, $METHOD, $URL, ...)
              - pattern: net.Dial($NETWORK, $URL)
          - focus-metavariable: $URL

  - id: go-ssrf-parameter
    languages: [go]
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
          - pattern-either:
              - pattern: func $FUNCTION(..., $PARAM $TYPE, ...) { ... }
              - pattern: func ($SELF $OWNER) $FUNCTION(..., $PARAM $TYPE, ...) { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks: [*fetch]

  - id: go-open-redirect
    languages: [go]
    severity: WARNING
    message: Request data chooses the site that a redirect leads to.
    metadata:
      cwe: CWE-601
      confidence: HIGH
      remediation: Look the target up in a fixed list, or start it with a constant path.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers:
      - *harmless
      - *fixed-host
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i)^\b(\w+\.){0,4}\w*(safe|valid|escape|route\.Path)\w*$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: http.Redirect($WRITER, $REQUEST, $URL, $STATUS)
              - pattern: $CONTEXT.Redirect($STATUS, $URL)
              - pattern: "($CONTEXT : *fiber.Ctx).Redirect($URL, ...)"
              - pattern: $HEADER.Set("Location", $URL)
          - focus-metavariable: $URL

  - id: go-template-xss
    languages: [go]
    severity: ERROR
    message: Request data is marked as safe HTML, so the template will not escape it.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Pass it to an html/template as a plain string.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request, *bound-body]
    pattern-sanitizers:
      - *harmless
      - &escaped
        exact: true
        patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (?i)^\b(\w+\.){0,4}\w*(escape|sanitize|marshal)\w*$
    pattern-sinks:
      - &trusted
        patterns:
          - patterns:
              - pattern: template.$NAME($HTML)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(HTML|JS|HTMLAttr)\b$
          - focus-metavariable: $HTML

  - id: go-html-variable
    languages: [go]
    severity: WARNING
    message: A value is marked as safe HTML, so the template will not escape it.
    metadata:
      cwe: CWE-79
      confidence: LOW
      remediation: Pass it to an html/template as a plain string.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - patterns:
          - pattern: $RECORD.$FIELD
          - pattern-not-inside: $RECORD.$FIELD(...)
      - patterns:
          - pattern-either:
              - pattern: func $FUNCTION(..., $PARAM $TYPE, ...) { ... }
              - pattern: func ($SELF $OWNER) $FUNCTION(..., $PARAM $TYPE, ...) { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?!(r|req|c)$)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks: [*trusted]

  - id: go-reflected-xss
    languages: [go]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Pass it to an html/template as a plain string.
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
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks:
      - requires: REQUEST
        pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: "fmt.$NAME(($WRITER : http.ResponseWriter), ...)"
                  - pattern: fmt.$NAME($CONTEXT.Writer, ...)
                  - pattern: "io.$NAME(($WRITER : http.ResponseWriter), ...)"
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(Fprint(f|ln)?|WriteString)\b$
          - pattern: "($CONTEXT : echo.Context).HTML(...)"
          - pattern: '($WRITER : http.ResponseWriter).Write([]byte("..." + $VALUE))'
      - requires: REQUEST and MARKUP
        patterns:
          - pattern: $WRITER.$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(Write|WriteString|Data|SendString)\b$

  - id: go-xml-external-entities
    languages: [go]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Leave the NoEnt option off.
    pattern-either:
      - pattern: parser.XMLParseNoEnt
      - pattern: xml.XML_PARSE_NOENT

  - id: go-mass-assignment
    languages: [go]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: Copy the fields that may be set by name, or list them with Select.
    mode: taint
    pattern-sources: [*bound-body]
    pattern-sanitizers:
      - pattern: $BODY.$FIELD
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $DB.$NAME($FIELDS)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(Save|Updates|Create)\b$
          - metavariable-regex:
              metavariable: $DB
              regex: (?i).*(db|tx|orm)\b
          - metavariable-regex:
              metavariable: $DB
              regex: (?!.*Select\()
          - focus-metavariable: $FIELDS

  - id: go-tls-unverified
    languages: [go]
    severity: WARNING
    message: The server's certificate is not checked.
    metadata:
      cwe: CWE-295
      confidence: HIGH
      remediation: Remove InsecureSkipVerify; for a private CA, set RootCAs.
    patterns:
      - pattern: "tls.Config{..., InsecureSkipVerify: true, ...}"
      - pattern-not: "tls.Config{..., VerifyConnection: $CHECK, ...}"
      - pattern-not: "tls.Config{..., VerifyPeerCertificate: $CHECK, ...}"

  - id: go-ssh-any-host
    languages: [go]
    severity: WARNING
    message: Any SSH host key is accepted.
    metadata:
      cwe: CWE-322
      confidence: HIGH
      remediation: Use knownhosts.New or ssh.FixedHostKey.
    pattern: ssh.InsecureIgnoreHostKey()

  - id: go-weak-cipher
    languages: [go]
    severity: WARNING
    message: DES and RC4 do not keep data secret.
    metadata:
      cwe: CWE-327
      confidence: HIGH
      remediation: Use AES-GCM or ChaCha20-Poly1305.
    pattern-either:
      - pattern: des.NewCipher(...)
      - pattern: des.NewTripleDESCipher(...)
      - pattern: rc4.NewCipher(...)

  - id: go-short-rsa-key
    languages: [go]
    severity: WARNING
    message: An RSA key under 2048 bits is too short.
    metadata:
      cwe: CWE-326
      confidence: HIGH
      remediation: Use 3072 bits, or Ed25519.
    patterns:
      - pattern: rsa.GenerateKey($RANDOM, $BITS)
      - metavariable-comparison:
          metavariable: $BITS
          comparison: $BITS < 2048

  - id: go-weak-hash
    languages: [go]
    severity: INFO
    message: MD5 and SHA-1 have practical collisions.
    metadata:
      cwe: CWE-328
      confidence: HIGH
      remediation: Use crypto/sha256, or Argon2id for passwords.
    pattern-either:
      - pattern: md5.New()
      - pattern: md5.Sum(...)
      - pattern: sha1.New()
      - pattern: sha1.Sum(...)
