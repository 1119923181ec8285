# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: csharp-sql-injection
    languages: [csharp]
    severity: ERROR
    message: Request data becomes part of an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: HIGH
      remediation: Keep the statement constant and add values to Parameters.
    mode: taint
    options: &numbers-are-safe
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
    pattern-sources:
      - &request
        pattern-either:
          - patterns:
              - pattern: $OBJECT.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(Query|QueryString|Form|Params|Headers|Cookies|Body|InputStream|Files|RouteValues)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^\b([\w()]+\.){0,4}([Rr]equest|req)$
          - pattern: Request[...]
          # A Web Forms text box.
          - patterns:
              - pattern: $OBJECT.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \bText\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: (?i)^\b(txt|tb|\w*textbox)
          - patterns:
              - pattern-inside: "class $CLASS : $BASE { ... }"
              - metavariable-regex:
                  metavariable: $BASE
                  regex: .*(Controller|ControllerBase|PageModel)$
              - pattern: public $RESULT $ACTION(..., $TYPE $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: ^(?!(int|long|bool|decimal|double|Guid|DateTime|CancellationToken)\??$)
              - focus-metavariable: $PARAM
          - patterns:
              - pattern: public $RESULT $ACTION(..., $TYPE $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $RESULT
                  regex: .*ActionResult
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: ^(?!(int|long|bool|decimal|double|Guid|DateTime|CancellationToken)\??$)
              - focus-metavariable: $PARAM
          - patterns:
              - patterns:
                  - pattern: $APP.$NAME($ROUTE, (..., string $PARAM, ...) => ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Map(Get|Post|Put|Delete))\b$
              - focus-metavariable: $PARAM
    pattern-propagators: &builders
      - patterns:
          - pattern: $WHOLE.$NAME(..., $PART, ...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(Append|AppendLine|AppendFormat)\b$
        from: $PART
        to: $WHOLE
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: $CALL(...)
              - metavariable-regex:
                  metavariable: $CALL
                  regex: ^((int|long|decimal|Int32|Int64|Guid)\.Parse|Convert\.To(Int\d+|Decimal|Boolean))$
          # A record that the data selects is not the data.
          - patterns:
              - pattern: $SET.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b((Find|FindBy\w+?|FirstOrDefault|SingleOrDefault)(Async)?)\b$
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: new $CALL($SQL, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: (?i).*(Sql|Sqlite|OleDb|Odbc|Oracle)(Command|DataAdapter)$
              - pattern: $COMMAND.CommandText = $SQL
              - pattern: CommandText = $SQL
              - pattern: $SOURCE.SelectCommand = $SQL
              - patterns:
                  - pattern-either:
                      - pattern: $DB.$NAME($SQL, ...)
                      - pattern: $DB.$NAME<$ROW>($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((FromSqlRaw|ExecuteSqlRaw|ExecuteSqlCommand|SqlQueryRaw|CreateSQLQuery)(Async)?)\b$
              - patterns:
                  - pattern-either:
                      - pattern: $OBJECT.$NAME($SQL, ...)
                      - pattern: $OBJECT.$NAME<$ROW>($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((Query|Execute)\w*|SqlQuery)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(conn|connection|con|cn|db|database)(\(\))?$
          - focus-metavariable: $SQL

  - id: csharp-sql-concatenated
    languages: [csharp]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and add values to Parameters.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - &input
        label: INPUT
        pattern-either:
          - *request
          - patterns:
              - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
              - metavariable-regex:
                  metavariable: $TYPE
                  regex: ^(?!(int|long|bool|decimal|double|Guid|DateTime|CancellationToken)\??$)
              - focus-metavariable: $PARAM
          - pattern: $CONTROL.Text
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
          |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(\{[^{}\n]+\}|"\s*(\+|\)\s*\.Append\()\s*[\w.]+)
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern: $STRING.Format($TEXT, ...)
          - metavariable-regex:
              metavariable: $TEXT
              constant-propagation: true
              regex: |-
                (?x)(?is).*([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
                |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}\{\d
    pattern-propagators: *builders
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: csharp-nosql-injection
    languages: [csharp]
    severity: ERROR
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: HIGH
      remediation: Build the filter with Builders<T>.Filter.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: BsonDocument.Parse($FILTER)
              - pattern: new BsonJavaScript($FILTER)
              - pattern: new BsonDocument("$where", $FILTER)
          - focus-metavariable: $FILTER

  - id: csharp-command-injection
    languages: [csharp]
    severity: ERROR
    message: Request data becomes part of a command line.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Start a fixed program, and add the data to ArgumentList.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - &shell
        patterns:
          - pattern-either:
              - pattern: Process.Start("...", $COMMAND)
              - pattern: Process.Start((string $COMMAND), ...)
              - pattern: new ProcessStartInfo(..., $COMMAND, ...)
              - pattern: $START.Arguments = $COMMAND
              - pattern: Arguments = $COMMAND
              - pattern: $PROCESS.StartInfo.FileName = $COMMAND
              - pattern: $SHELL.AddScript($COMMAND)
          - focus-metavariable: $COMMAND

  - id: csharp-shell-variable
    languages: [csharp]
    severity: WARNING
    message: A command line is put together from variables.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Start a fixed program, and add the data to ArgumentList.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - *input
      - &joined
        label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: '"..." + $VALUE'
          - pattern: $"..."
          - pattern: $STRING.Format(...)
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns: [*shell]

  - id: csharp-code-injection
    languages: [csharp]
    severity: ERROR
    message: Request data is run as code.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Keep the script constant, and pass the data as globals.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: CSharpScript.$RUN($CODE, ...)
              - pattern: CSharpScript.$RUN<$RESULT>($CODE, ...)
              - pattern: $PROVIDER.CompileAssemblyFromSource($OPTIONS, $CODE)
          - focus-metavariable: $CODE

  - id: csharp-template-injection
    languages: [csharp]
    severity: ERROR
    message: Request data becomes part of a template's source.
    metadata:
      cwe: CWE-1336
      confidence: HIGH
      remediation: Keep the template constant and pass the data as its model.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Razor.Parse($SOURCE, ...)
              - pattern: $RAZOR.RunCompile($SOURCE, ...)
              - pattern: Template.Parse($SOURCE, ...)
              - pattern: Handlebars.Compile($SOURCE)
              - pattern: $RAZOR.CompileRenderStringAsync($KEY, $SOURCE, ...)
          - focus-metavariable: $SOURCE

  - id: csharp-ldap-injection
    languages: [csharp]
    severity: WARNING
    message: An LDAP filter is built by joining a value to it.
    metadata:
      cwe: CWE-90
      confidence: MEDIUM
      remediation: Escape it with Encoder.LdapFilterEncode.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*input, *joined]
    pattern-sanitizers:
      - *harmless
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: .*(Encode|Escape)
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-either:
              - pattern: new DirectorySearcher(..., $FILTER, ...)
              - patterns:
                  - pattern: $OBJECT.$NAME = $FILTER
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bFilter\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(search|ds$)
          - focus-metavariable: $FILTER

  - id: csharp-xpath-injection
    languages: [csharp]
    severity: WARNING
    message: An XPath expression is built by joining a value to it.
    metadata:
      cwe: CWE-643
      confidence: MEDIUM
      remediation: Keep the expression constant, and compare the value in code.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*input, *joined]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - patterns:
              - pattern: $NODE.$NAME($XPATH, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(SelectNodes|SelectSingleNode|XPathSelectElements?)\b$
          - focus-metavariable: $XPATH

  - id: csharp-path-traversal
    languages: [csharp]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Keep only Path.GetFileName of it.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &file-name
        pattern-either:
          - pattern: Path.GetFileName(...)
          - pattern: Path.GetExtension(...)
          - pattern: $UPLOAD.OpenReadStream()
          - pattern: $REQUEST.Body
          - pattern: $REQUEST.InputStream
    pattern-sinks:
      - &open
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($PATH, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: |-
                        (?x)^\b((System\.IO\.)?(File|Directory)\.(Read|Write|Append|Open|Create|Delete|Copy|Move
                        |GetFiles)\w*|PhysicalFile|[\w()]+(\.[\w()]+){0,4}\.(WriteFile|TransmitFile|SaveAs))$
              - patterns:
                  - pattern: new $CALL($PATH, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(FileStream|StreamReader|StreamWriter)$
          - focus-metavariable: $PATH

  - id: csharp-path-parameter
    languages: [csharp]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Keep only Path.GetFileName of it.
    mode: taint
    options: *numbers-are-safe
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern: $RESULT $METHOD(..., $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $TYPE
              regex: ^(?!(int|long|bool|decimal|double|Guid|DateTime|CancellationToken)\??$)
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: Path.Combine($FOLDER, ..., $LAST)
          - pattern: $FOLDER + $LAST
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?(File|Directory|SaveAs|Stream).*
          - *open

  - id: csharp-ssrf
    languages: [csharp]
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
                  - pattern: $CLIENT.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(Get(String|Stream|ByteArray)Async|Download(String|Data|File)\w*)\b$
              - patterns:
                  - pattern: $OBJECT.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b((Get|Post|Put)Async)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(client|http)
              - pattern: WebRequest.Create($URL)
              - pattern: new HttpRequestMessage($METHOD, $URL)
          - focus-metavariable: $URL

  - id: csharp-ssrf-parameter
    languages: [csharp]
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
              regex: ^(?!(int|long|bool|decimal|double|Guid|DateTime|CancellationToken)\??$)
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks: [*fetch]

  - id: csharp-open-redirect
    languages: [csharp]
    severity: WARNING
    message: Request data chooses the site that a redirect leads to.
    metadata:
      cwe: CWE-601
      confidence: HIGH
      remediation: Use LocalRedirect, or check it with Url.IsLocalUrl.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *fixed-host
      - pattern: Url.$BUILD(...)
      - patterns:
          - pattern-either:
              - pattern-inside: if (<... $HELPER.IsLocalUrl($URL) ...>) { ... }
              - pattern-inside: |
                  if (!$HELPER.IsLocalUrl($URL)) { ... }
                  ...
              - pattern-inside: "$HELPER.IsLocalUrl($URL) ? $THEN : $ELSE"
          - pattern: $URL
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($URL, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b([\w()]+\.){0,4}Redirect(Permanent)?$
              - pattern: new RedirectResult($URL, ...)
          - focus-metavariable: $URL

  - id: csharp-reflected-xss
    languages: [csharp]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Render a view that escapes it, or call HtmlEncode.
    mode: taint
    options: *numbers-are-safe
    pattern-sources: [*request]
    pattern-propagators: *builders
    pattern-sanitizers:
      - *harmless
      - patterns:
          - pattern: $CALL(...)
          - metavariable-regex:
              metavariable: $CALL
              regex: ^\b(\w+\.){0,4}\w*(Encode|Sanitize|Escape)\w*$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern: $CALL($HTML, ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^\b([\w()]+\.){0,4}(Response\.Write(Async)?|Html\.Raw)$
              - patterns:
                  - pattern: new $CALL($HTML)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(Mvc)?HtmlString$
              - patterns:
                  - pattern: $CALL($HTML, "=~/^text.html/", ...)
                  - metavariable-regex:
                      metavariable: $CALL
                      regex: ^(Results\.)?Content$
              - pattern: $CONTROL.InnerHtml = $HTML
              - pattern: new ContentResult { Content = $HTML, ContentType = "text/html" }
              - patterns:
                  - pattern: $OBJECT.$NAME = $HTML
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \bText\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i)^\b(lbl|lit|\w*label)
          - focus-metavariable: $HTML

  - id: csharp-deserialize-request
    languages: [csharp]
    severity: ERROR
    message: Request data chooses which types are created.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Deserialise into a fixed type.
    mode: taint
    pattern-sources: [*request]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: new XmlSerializer($DATA, ...)
              - pattern: new DataContractSerializer($DATA, ...)
              - pattern: XamlReader.Parse($DATA)
              - pattern: XamlReader.Load($DATA)
          - focus-metavariable: $DATA

  - id: csharp-mass-assignment
    languages: [csharp]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: Bind the request to a class that has only the fields that may be set.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: public $RESULT $ACTION(..., $TYPE $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $RESULT
              regex: .*ActionResult
          - metavariable-regex:
              metavariable: $TYPE
              regex: (?!.*(Dto|Model|Request|Form)$)[A-Z]
          - pattern-not: public $RESULT $ACTION(..., [Bind(...)] $TYPE $PARAM, ...) { ... }
          - focus-metavariable: $PARAM
    pattern-sanitizers:
      - pattern: $RECORD.$FIELD
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $OBJECT.$NAME($FIELDS)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(Add|AddAsync|Update|Attach|SetValues)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: (?i)^\b_?(db|\w*context)
          - focus-metavariable: $FIELDS

  - id: csharp-xml-dtd-enabled
    languages: [csharp]
    severity: WARNING
    message: The XML parser reads DTDs, whose entities can name files and URLs.
    metadata:
      cwe: CWE-611
      confidence: MEDIUM
      remediation: Use DtdProcessing.Prohibit.
    pattern-either:
      - pattern: DtdProcessing.Parse
      - pattern: $SETTINGS.ProhibitDtd = false

  - id: csharp-binary-formatter
    languages: [csharp]
    severity: ERROR
    message: This serialiser lets whoever wrote the data run code.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Use System.Text.Json with a fixed type.
    pattern-either:
      - pattern: new BinaryFormatter(...)
      - pattern: new SoapFormatter(...)
      - pattern: new NetDataContractSerializer(...)
      - pattern: new LosFormatter(...)

  - id: csharp-json-type-names
    languages: [csharp]
    severity: ERROR
    message: The JSON document chooses which types are created.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Use TypeNameHandling.None.
    patterns:
      - pattern-either:
          - pattern: TypeNameHandling = TypeNameHandling.$MODE
          - pattern: $SETTINGS.TypeNameHandling = TypeNameHandling.$MODE
      - metavariable-regex:
          metavariable: $MODE
          regex: ^(All|Auto|Objects|Arrays)$

  - id: csharp-xml-external-entities
    languages: [csharp]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Set XmlResolver to null.
    pattern-either:
      - pattern: $DOCUMENT.XmlResolver = new XmlUrlResolver()
      - pattern: XmlResolver = new XmlUrlResolver()

  - id: csharp-tls-unverified
    languages: [csharp]
    severity: WARNING
    message: The server's certificate is not checked.
    metadata:
      cwe: CWE-295
      confidence: HIGH
      remediation: Remove the callback; put a private CA in the trust store.
    pattern-either:
      - pattern: HttpClientHandler.DangerousAcceptAnyServerCertificateValidator
      - pattern: $HANDLER.ServerCertificateCustomValidationCallback = ($A, $B, $C, $D) => true
      - pattern: ServerCertificateCustomValidationCallback = ($A, $B, $C, $D) => true
      - pattern: ServicePointManager.ServerCertificateValidationCallback = ($A, $B, $C, $D) => true
      - pattern: ServicePointManager.ServerCertificateValidationCallback += ($A, $B, $C, $D) => true

  - id: csharp-weak-cipher
    languages: [csharp]
    severity: WARNING
    message: DES, RC2 and ECB mode do not keep data secret.
    metadata:
      cwe: CWE-327
      confidence: HIGH
      remediation: Use AesGcm with a fresh nonce for each message.
    pattern-either:
      - pattern: DES.Create()
      - pattern: TripleDES.Create()
      - pattern: RC2.Create()
      - pattern: new DESCryptoServiceProvider()
      - pattern: $CIPHER.Mode = CipherMode.ECB

  - id: csharp-weak-hash
    languages: [csharp]
    severity: INFO
    message: MD5 and SHA-1 have practical collisions.
    metadata:
      cwe: CWE-328
      confidence: HIGH
      remediation: Use SHA256, or Rfc2898DeriveBytes.Pbkdf2 for passwords.
    pattern-either:
      - pattern: MD5.Create()
      - pattern: MD5.HashData(...)
      - pattern: SHA1.Create()
      - pattern: SHA1.HashData(...)
