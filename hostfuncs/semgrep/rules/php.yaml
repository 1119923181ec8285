# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: php-sql-injection
    languages: [php]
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
          - pattern: $_GET
          - pattern: $_POST
          - pattern: $_REQUEST
          - pattern: $_COOKIE
          - pattern: $_FILES[...]["name"]
          - pattern: file_get_contents("php://input")
          - pattern: request($KEY, ...)
          - pattern: filter_input($FROM, $KEY)
          - patterns:
              - pattern: $_SERVER[$KEY]
              - metavariable-regex:
                  metavariable: $KEY
                  regex: .(HTTP_(?!HOST)|QUERY_STRING|PHP_SELF|REQUEST_URI)
          - patterns:
              - pattern: $OBJECT->$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b(input|get|query|post|all|only|json|cookie|header|route|string|getContent|getParam
                    |getQueryParams|getParsedBody|get_param)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(\$req|\$request|\$this->request|request\(\))(->(query|request|cookies|headers))?$
          - patterns:
              - pattern: $request->$FIELD
              - metavariable-regex:
                  metavariable: $FIELD
                  regex: (?!(user|session|attributes)$)
              - pattern-not-inside: $request->$FIELD(...)
          - patterns:
              - pattern-either:
                  - pattern: Request::$NAME(...)
                  - pattern: Input::$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(input|get|query|all)\b$
          - pattern: $UPLOAD->getClientOriginalName()
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - pattern: (int) $VALUE
          - pattern: (float) $VALUE
          - pattern: (bool) $VALUE
          - pattern: array_map("=~/^(intval|absint)$/", ...)
          - patterns:
              - pattern: $NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: |-
                    (?x)\b(intval|floatval|absint|count|strlen|isset|empty|md5|sha1|hash|password_hash|sanitize_key
                    |sanitize_title|urlencode|rawurlencode)\b$
          # A record that the data selects is not the data.
          - patterns:
              - pattern-either:
                  - pattern: $MODEL::$NAME($KEY, ...)
                  - pattern: $STORE->$NAME()
                  - pattern: $NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find\w*|first\w*|fetch\w*|mysqli?_fetch\w+|get_(post|user|term|comment|option)\w*)\b$
      - &checked
        by-side-effect: true
        patterns:
          - patterns:
              - pattern: $NAME($VALUE, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(is_numeric|ctype_digit|ctype_alnum|in_array)\b$
          - focus-metavariable: $VALUE
      - &quoted
        patterns:
          - pattern-either:
              - pattern: $NAME(...)
              - pattern: $DB->$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(\w*escape\w*|esc_sql|quote\w*|addslashes)\b$
      - &prepared
        patterns:
          - pattern: $wpdb->prepare($TEXT, ..., $VALUE, ...)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(mysql_query|mssql_query|pg_query)\b$
              - patterns:
                  - pattern: $NAME($DB, $SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(mysqli_(query|multi_query|real_query|prepare)|pg_query|sqlsrv_query|sqlite_query
                        |oci_parse|odbc_exec)\b$
              - patterns:
                  - patterns:
                      - pattern: $DB->$NAME($SQL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: |-
                            (?x)\b(query|querySingle|multi_query|exec|prepare|\w+Raw|createQuery|execute(Query
                            |Statement)|fetch\w*Associative|get_(results|row|var|col))\b$
                  - metavariable-regex:
                      metavariable: $DB
                      regex: (?i)(?!\$request|request\(|.*xpath)
              - patterns:
                  - pattern: DB::$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(select|selectOne|statement|unprepared|raw|insert|update|delete)\b$
              - patterns:
                  - pattern: $MODEL::$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b\w+Raw\b$
              - patterns:
                  - patterns:
                      - pattern: $QUERY->$NAME($SQL)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(where|andWhere|orWhere)\b$
                  - metavariable-regex:
                      metavariable: $SQL
                      regex: '["'']'
          - focus-metavariable: $SQL

  - id: php-sql-concatenated
    languages: [php]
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
              - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
              - pattern-not: function $FUNCTION(..., int $PARAM, ...) { ... }
              - focus-metavariable: $PARAM
          - pattern: $_SESSION
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+|[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(\{?
          |["']\s*\.\s*)\$\w+(->\w+|\[[^\]\n]*\])*
      - label: VALUE
        requires: INPUT
        patterns:
          - pattern: sprintf($TEXT, ...)
          - metavariable-regex:
              metavariable: $TEXT
              regex: |-
                (?x)(?is).*([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
                |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}%s
    pattern-sanitizers: [*harmless, *checked, *quoted, *prepared]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: php-sql-unquoted
    languages: [php]
    severity: WARNING
    message: Escaped request data stands in an SQL statement without quotes.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and pass values as parameters.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns: [*request]
      # Escaping protects only a value between quotes.
      - label: ESCAPED
        requires: INPUT
        patterns:
          - pattern-either:
              - pattern: $NAME(...)
              - pattern: $DB->$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(\w*escape_string|esc_sql|addslashes)\b$
      - label: VALUE
        requires: ESCAPED
        pattern-regex: (?i)(\w\s*=|order by)\s*(\{?|"\s*\.\s*)\$\w+
    pattern-sanitizers: [*harmless, *checked, *prepared]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: php-nosql-injection
    languages: [php]
    severity: ERROR
    message: Request data can add operators or code to a NoSQL query.
    metadata:
      cwe: CWE-943
      confidence: HIGH
      remediation: Cast each value to a string, and do not use $where.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - pattern: (string) $VALUE
      - pattern: (int) $VALUE
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $OBJECT->$NAME($FILTER, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find|findOne|(update|delete)(One|Many))\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: (?i).*(collection|mongo|db->)
          - focus-metavariable: $FILTER

  - id: php-command-injection
    languages: [php]
    severity: ERROR
    message: Request data reaches a shell.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Pass each value through escapeshellarg.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *checked
      - &shell-escaped
        pattern-either:
          - pattern: escapeshellarg(...)
          - pattern: escapeshellcmd(...)
    pattern-sinks:
      - &shell
        pattern-either:
          - patterns:
              - pattern-either:
                  - patterns:
                      - pattern: $NAME($COMMAND, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(system|exec|shell_exec|passthru|popen|proc_open)\b$
                  - pattern: Process::fromShellCommandline($COMMAND, ...)
              - focus-metavariable: $COMMAND
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?(=|\(|echo|print|return|;)\s*`.*
              - pattern: "`...`"

  - id: php-shell-variable
    languages: [php]
    severity: WARNING
    message: An argument reaches a shell.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Pass each value through escapeshellarg.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sanitizers: [*harmless, *checked, *shell-escaped]
    pattern-sinks: [*shell]

  - id: php-code-injection
    languages: [php]
    severity: ERROR
    message: Request data is run as code.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Parse the data with json_decode.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *checked]
    pattern-sinks:
      - &evaluate
        patterns:
          - pattern-either:
              - pattern: eval($CODE)
              - pattern: create_function($ARGUMENTS, $CODE)
          - focus-metavariable: $CODE
      - patterns:
          - pattern-either:
              - pattern: assert($CODE)
              - pattern: call_user_func($CODE, ...)
          - focus-metavariable: $CODE

  - id: php-eval-variable
    languages: [php]
    severity: WARNING
    message: An argument is run as PHP code.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Parse the data with json_decode.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sanitizers: [*harmless, *checked]
    pattern-sinks: [*evaluate]

  - id: php-template-injection
    languages: [php]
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
      - patterns:
          - pattern-either:
              - pattern: $TWIG->createTemplate($SOURCE, ...)
              - pattern: Blade::render($SOURCE, ...)
              - pattern: Blade::compileString($SOURCE)
              - patterns:
                  - pattern: $OBJECT->$NAME($SOURCE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(render|display|fetch)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(twig|smarty)$
          - focus-metavariable: $SOURCE

  - id: php-ldap-injection
    languages: [php]
    severity: ERROR
    message: Request data becomes part of an LDAP filter.
    metadata:
      cwe: CWE-90
      confidence: HIGH
      remediation: Escape it with ldap_escape.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *quoted]
    pattern-sinks:
      - patterns:
          - patterns:
              - pattern: $NAME($LINK, $BASE, $FILTER, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(ldap_(search|list|read))\b$
          - focus-metavariable: $FILTER

  - id: php-xpath-injection
    languages: [php]
    severity: ERROR
    message: Request data becomes part of an XPath expression.
    metadata:
      cwe: CWE-643
      confidence: HIGH
      remediation: Keep the expression constant, and compare the value in code.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $XML->xpath($XPATH)
              - patterns:
                  - pattern: $OBJECT->$NAME($XPATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(query|evaluate)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*xpath
          - focus-metavariable: $XPATH

  - id: php-path-traversal
    languages: [php]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Keep only basename of it, or look it up in a fixed list.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *checked
      - &file-name
        patterns:
          - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(basename|sanitize_file_name)\b$
    pattern-sinks:
      - &open
        patterns:
          - pattern-either:
              - pattern: include $PATH;
              - pattern: include_once $PATH;
              - pattern: require $PATH;
              - pattern: require_once $PATH;
              - pattern: move_uploaded_file($UPLOAD, $PATH)
              - pattern: response()->download($PATH, ...)
              - pattern: response()->file($PATH, ...)
              - pattern: new BinaryFileResponse($PATH, ...)
              - patterns:
                  - pattern: $NAME($PATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(fopen|file|readfile|file_get_contents|file_put_contents|unlink|copy|scandir|opendir
                        |highlight_file|show_source)\b$
              - patterns:
                  - pattern-either:
                      - pattern: File::$NAME($PATH, ...)
                      - pattern: Storage::$NAME($PATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(get|put|delete|download)\b$
              - pattern: rename($PATH, ...)
          - metavariable-regex:
              metavariable: $PATH
              regex: (?i)(?!.php://|\$\w*url$)
          - focus-metavariable: $PATH

  - id: php-path-parameter
    languages: [php]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Keep only basename of it, or look it up in a fixed list.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
          - pattern-not: function $FUNCTION(..., int $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern: $FOLDER . $LAST
    pattern-sanitizers: [*harmless, *checked, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?(?i:name|file).*
          - *open

  - id: php-ssrf
    languages: [php]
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
      - *checked
      # What follows a constant host or path cannot change the host.
      - &fixed-host
        pattern-regex: '["''`](https?://[\w.:-]+/|(redirect:|~)?/\w|[\w/.-]*\?\w)[^"''`\n]*(["'']\s*[+.%]|[{$]|%[sv]).*'
    pattern-sinks:
      - &fetch
        patterns:
          - pattern-either:
              - pattern: curl_setopt($CURL, CURLOPT_URL, $URL)
              - patterns:
                  - pattern: $NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(curl_init|fsockopen|get_headers|wp_remote_(get|post|head|request))\b$
              - patterns:
                  - patterns:
                      - pattern: $NAME($URL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(file_get_contents|fopen|readfile)\b$
                  - metavariable-regex:
                      metavariable: $URL
                      regex: (?i)\$\w*url$
              - patterns:
                  - pattern: Http::$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(get|post|put|head)\b$
              - patterns:
                  - pattern: $OBJECT->$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(get|post)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(client$|Http::)
              - patterns:
                  - pattern: $OBJECT->$NAME($METHOD, $URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \brequest\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*client$
          - focus-metavariable: $URL

  - id: php-ssrf-parameter
    languages: [php]
    severity: WARNING
    message: An argument chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: LOW
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: function $FUNCTION(..., $PARAM, ...) { ... }
          - pattern-not: function $FUNCTION(..., int $PARAM, ...) { ... }
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
          - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *checked, *fixed-host]
    pattern-sinks: [*fetch]

  - id: php-open-redirect
    languages: [php]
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
      - *checked
      - *fixed-host
      # The same, after the name of the header.
      - pattern-regex: (?i)Location:\s*(https?://[\w.:-]+/|/\w|[\w/.-]*\?).*
      - patterns:
          - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(route|\w+_url|wp_validate_redirect|(add|remove)_query_arg)\b$
    pattern-sinks:
      - patterns:
          - pattern: header($URL, ...)
          - metavariable-regex:
              metavariable: $URL
              regex: "(?i).location:"
          - focus-metavariable: $URL
      - patterns:
          - pattern-either:
              - pattern: redirect($URL, ...)
              - pattern: wp_redirect($URL, ...)
              - pattern: new RedirectResponse($URL, ...)
              - pattern: $this->redirect($URL, ...)
              - patterns:
                  - pattern-either:
                      - pattern: redirect()->$NAME($URL, ...)
                      - pattern: Redirect::$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(to|away)\b$
          - focus-metavariable: $URL

  - id: php-reflected-xss
    languages: [php]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Pass it through htmlspecialchars.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - *checked
      - exact: true
        patterns:
          - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: |-
                (?x)\b(e|htmlspecialchars|htmlentities|strip_tags|json_encode|view|esc_\w+|wp_\w+|sanitize_\w+
                |\w*[eE]scape\w*|selected|checked|__|_n|number_format\w*)\b$
      # What the file holds is not request data.
      - patterns:
          - pattern: $NAME($PATH, ...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(file_get_contents|fread|shell_exec|exec|curl_exec)\b$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: echo $HTML;
              - pattern: echo $FIRST, $HTML;
              - pattern: echo $FIRST, $HTML, $LAST;
              - pattern: print($HTML)
              - pattern: die($HTML)
              - pattern: exit($HTML)
              - pattern: printf(..., $HTML, ...)
              - pattern: response($HTML, ...)
              - pattern: new Response($HTML, ...)
          - focus-metavariable: $HTML
      - patterns:
          - pattern-either:
              - pattern: $PAGE .= $HTML;
              - pattern: return $HTML;
          - metavariable-regex:
              metavariable: $HTML
              regex: (?s)["'][^"']*</?[a-zA-Z]\w*[\s>]
          - focus-metavariable: $HTML

  - id: php-blade-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Write {{ $value }}, which escapes it.
    paths:
      include: ["*.php"]
    pattern-regex: \{!!\s*(nl2br\(\s*)?(\$(?!slot\b|\w+->(links|render|appends)\()|(request|old|session)\().*?!!\}

  - id: php-deserialize-request
    languages: [php]
    severity: ERROR
    message: Request data is deserialised, which can let its sender run code.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Parse the data with json_decode.
    mode: taint
    pattern-sources: [*request]
    pattern-sinks:
      - &unserialize
        patterns:
          - pattern: unserialize($DATA, ...)
          - pattern-not: unserialize($DATA, [..., "allowed_classes" => false, ...])
          - focus-metavariable: $DATA

  - id: php-deserialize-parameter
    languages: [php]
    severity: WARNING
    message: An argument is deserialised, which can let whoever wrote it run code.
    metadata:
      cwe: CWE-502
      confidence: MEDIUM
      remediation: Parse the data with json_decode.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sinks: [*unserialize]

  - id: php-xml-external-entities
    languages: [php]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Leave LIBXML_NOENT off.
    pattern-either:
      - patterns:
          - pattern-inside:
              pattern-regex: (?s)\A.*?LIBXML_NOENT.*
          - pattern-either:
              - pattern: $PARSE(..., $FLAGS, ...)
              - pattern: $DOCUMENT->$PARSE(..., $FLAGS, ...)
              - pattern: new $PARSE(..., $FLAGS, ...)
          - metavariable-regex:
              metavariable: $FLAGS
              regex: .*LIBXML_NOENT
      - pattern: $DOCUMENT->substituteEntities = true;

  - id: php-mass-assignment
    languages: [php]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: Pass $request->validated(), or only() the fields that may be set.
    mode: taint
    pattern-sources:
      - pattern: $request->all()
      - pattern: request()->all()
      - pattern: $request->input()
      - pattern: $request->except(...)
      - pattern: Input::all()
      - patterns:
          - pattern-either:
              - pattern: $_GET
              - pattern: $_POST
              - pattern: $_REQUEST
          - pattern-not-inside: $ARRAY[...]
    pattern-sanitizers:
      - pattern: $DATA["..."]
      - pattern: Validator::make(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $MODEL::$NAME($FIELDS)
                      - pattern: $MODEL->$NAME($FIELDS)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(create|forceCreate|fill|forceFill|update|insert)\b$
              - pattern: extract($FIELDS)
          - focus-metavariable: $FIELDS
