# A source, sanitiser or sink is written at its first use, and later rules refer to its anchor.
# A label marks data on its way: INPUT comes from a request or an argument, VALUE stands where SQL takes a value,
# and JOINED was put together with other text.
# Semgrep skips a file that lacks the words of a rule. The \b around names, and a pattern-regex that spans the
# whole file, give it those words.
rules:
  - id: ruby-sql-injection
    languages: [ruby]
    severity: ERROR
    message: Request data becomes part of an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: HIGH
      remediation: Write ? in the statement, and pass each value after it.
    mode: taint
    pattern-sources:
      - &request
        pattern-either:
          - pattern: params
          - pattern: cookies[...]
          - patterns:
              - pattern: request.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(params|body|raw_post|query_string|headers|cookies|query_parameters)\b$
    pattern-sanitizers:
      - &harmless
        exact: true
        pattern-either:
          - patterns:
              - pattern: $VALUE.$NAME
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(to_i|to_f|size|count|id)\b$
          - pattern: Integer(...)
          # A record that the data selects is not the data.
          - patterns:
              - pattern: $MODEL.$NAME(...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(find|find_by_(?!sql)\w+)\b$
          - pattern: $MODEL.find_by($KEY => $VALUE)
          - pattern: $MODEL.where($KEY => $VALUE)
          # A lookup in a constant table.
          - patterns:
              - pattern-either:
                  - pattern: $TABLE.fetch(...)
                  - pattern: $TABLE[...]
              - metavariable-regex:
                  metavariable: $TABLE
                  regex: \b[A-Z_]+$
      - &quoted
        patterns:
          - pattern-either:
              - pattern: $DB.$NAME(...)
              - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(quote\w*|sanitize\w*|escape\w*)\b$
    pattern-sinks:
      - &statement
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $DB.$NAME($SQL, ...)
                      - pattern: $NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(execute|exec_query|find_by_sql|count_by_sql|select_(all|one|rows|values?)
                        |get_first_(row|value))\b$
              - pattern: Arel.sql($SQL)
              - pattern: Sequel.lit($SQL, ...)
              - patterns:
                  - pattern: $OBJECT.$NAME($SQL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(query|exec|run|fetch|prepare)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: (?i).*(db|conn|connection|client)$
              - patterns:
                  - patterns:
                      - pattern-either:
                          - pattern: $MODEL.$NAME($SQL, ...)
                          - pattern: $NAME($SQL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: |-
                            (?x)\b(where|not|find_by|having|joins|select|from|exists|update_all|delete_by
                            |destroy_by)\b[!?]?$
                  # Text, not a hash or an array, whose values are bound.
                  - metavariable-regex:
                      metavariable: $SQL
                      regex: '["''%<]|\b\w*(sql|query|condition|clause)s?$'
              - patterns:
                  - patterns:
                      - pattern: $MODEL.$NAME($SQL, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(order|reorder|group|pluck)\b$
                  - metavariable-regex:
                      metavariable: $SQL
                      regex: (?!\w+:|.*=>)
          - focus-metavariable: $SQL

  - id: ruby-sql-concatenated
    languages: [ruby]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Write ? in the statement, and pass each value after it.
    mode: taint
    pattern-sources:
      - label: INPUT
        pattern-either:
          - *request
          - &parameter
            patterns:
              - pattern-either:
                  - pattern: |
                      def $METHOD(..., $PARAM, ...)
                        ...
                      end
                  - pattern: |
                      def self.$METHOD(..., $PARAM, ...)
                        ...
                      end
              - focus-metavariable: $PARAM
          - patterns:
              - pattern: ->(..., $PARAM, ...) { ... }
              - focus-metavariable: $PARAM
          - pattern-regex: '#\{@\w+\}'
      # The place of a value (compared, quoted or sorted by), not of a table or a list of placeholders.
      - label: VALUE
        requires: INPUT
        pattern-regex: |-
          (?x)(?i)([\w)`\]]\s*(=|<>|!=|[<>]=?)\s*|\b(i?like|order\s+by)\s+
          |[(,]\s*(?=\\?'))(\\?['"])?%{0,2}(\#\{[^{}\n]+\}|["']\s*\+\s*[\w.]+)
    pattern-sanitizers: [*harmless, *quoted]
    pattern-sinks:
      - requires: VALUE
        patterns: [*statement]

  - id: ruby-sql-heredoc
    languages: [ruby]
    severity: WARNING
    message: An SQL statement is built by joining a value to it.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Write ? in the statement, and pass each value after it.
    pattern-regex: |-
      (?x)<<[~-]?SQL.*\n((?!\s*SQL$).*\n)*?.*(?i:=|like|order\sby)\s*'?%?\K\#\{(?![A-Z]|[^}]*(quote|sanitize|\.to_i
      |\.id\b|table_name))

  - id: ruby-command-injection
    languages: [ruby]
    severity: ERROR
    message: Request data reaches a shell.
    metadata:
      cwe: CWE-78
      confidence: HIGH
      remediation: Give system the program and each argument separately.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &shell-escaped
        pattern-either:
          - pattern: Shellwords.$ESCAPE(...)
          - pattern: $VALUE.shellescape
          - pattern: shell_quote(...)
          - pattern: "[...]"
    pattern-sinks:
      - &shell
        pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: system($COMMAND)
                  - pattern: exec($COMMAND)
                  - pattern: spawn($COMMAND)
                  - pattern: Kernel.system($COMMAND)
                  - pattern: IO.popen($COMMAND, ...)
                  - patterns:
                      - pattern: Open3.$NAME($COMMAND)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b((capture|popen)\w+)\b$
              - focus-metavariable: $COMMAND
          - patterns:
              - pattern-inside:
                  pattern-regex: (?s)\A.*?(%x|\n[^#\n]*`).*
              - pattern: "`...`"

  - id: ruby-shell-variable
    languages: [ruby]
    severity: WARNING
    message: A shell runs a command that is put together from variables.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Give system the program and each argument separately.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns: [*parameter]
      - label: JOINED
        requires: INPUT
        pattern-regex: '#\{[^{}\n]+\}|"\s*\+\s*[\w.]+'
    pattern-sanitizers: [*harmless, *shell-escaped]
    pattern-sinks:
      - requires: JOINED
        patterns: [*shell]

  - id: ruby-code-injection
    languages: [ruby]
    severity: ERROR
    message: Request data is run as code, or names a class or a method.
    metadata:
      cwe: CWE-95
      confidence: HIGH
      remediation: Look the action up in a fixed list.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $NAME($CODE, ...)
                      - pattern: $OBJECT.$NAME($CODE, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(eval|(instance|class|module)_eval)\b$
              - patterns:
                  - patterns:
                      - pattern-either:
                          - pattern: $OBJECT.$NAME($CODE, ...)
                          - pattern: $NAME($CODE, ...)
                      - metavariable-regex:
                          metavariable: $NAME
                          regex: \b(send|public_send|try|const_get)\b$
                  - metavariable-regex:
                      metavariable: $CODE
                      regex: (?!:?")
              - pattern: $CODE.constantize
              - pattern: $CODE.safe_constantize
          - focus-metavariable: $CODE

  - id: ruby-eval-variable
    languages: [ruby]
    severity: WARNING
    message: An argument is run as Ruby code.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Look the action up in a fixed list.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern: eval($CODE, ...)
          - focus-metavariable: $CODE

  - id: ruby-template-injection
    languages: [ruby]
    severity: ERROR
    message: Request data becomes part of a template's source.
    metadata:
      cwe: CWE-1336
      confidence: HIGH
      remediation: Keep the template constant and pass the data as a local.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: ERB.new($SOURCE, ...)
              - pattern: "render(..., inline: $SOURCE, ...)"
              - pattern: erb($SOURCE, ...)
              - pattern: haml($SOURCE, ...)
              - pattern: Liquid::Template.parse($SOURCE, ...)
          - focus-metavariable: $SOURCE

  - id: ruby-xpath-injection
    languages: [ruby]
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
              - pattern: $NODE.$NAME($XPATH, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(xpath|at_xpath)\b$
          - focus-metavariable: $XPATH

  - id: ruby-path-traversal
    languages: [ruby]
    severity: ERROR
    message: Request data chooses which file is opened.
    metadata:
      cwe: CWE-22
      confidence: HIGH
      remediation: Keep only File.basename of it.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &file-name
        pattern-either:
          - pattern: File.basename(...)
          - pattern: File.extname(...)
          - pattern: $UPLOAD.path
          - pattern: $UPLOAD.tempfile
          - pattern: $UPLOAD[:tempfile]
    pattern-sinks:
      - &open
        patterns:
          - pattern-either:
              - pattern: send_file($PATH, ...)
              - pattern: "render(..., file: $PATH, ...)"
              - patterns:
                  - pattern: $OBJECT.$NAME($PATH, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: |-
                        (?x)\b(open|new|read|binread|readlines|write|binwrite|delete|unlink|rm\w*|cp|mv|glob
                        |entries)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: ^(File|IO|FileUtils|Dir)$
          - focus-metavariable: $PATH

  - id: ruby-path-parameter
    languages: [ruby]
    severity: WARNING
    message: An argument is joined to a folder and opened, so "../" in it leaves the folder.
    metadata:
      cwe: CWE-22
      confidence: LOW
      remediation: Keep only File.basename of it.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns:
          - pattern-either:
              - pattern: |
                  def $METHOD(..., $PARAM, ...)
                    ...
                  end
              - pattern: |
                  def self.$METHOD(..., $PARAM, ...)
                    ...
                  end
          - metavariable-regex:
              metavariable: $PARAM
              regex: (?i).*(name|file)$
          - focus-metavariable: $PARAM
      - label: JOINED
        requires: INPUT
        pattern-either:
          - pattern: $FOLDER.join(..., $LAST)
          - pattern: $FOLDER + $LAST
    pattern-sanitizers: [*harmless, *file-name]
    pattern-sinks:
      - requires: JOINED
        patterns: [*open]

  - id: ruby-ssrf
    languages: [ruby]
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
                  - pattern: $OBJECT.$NAME($URL, ...)
                  - metavariable-regex:
                      metavariable: $NAME
                      regex: \b(get|get_response|post|post_form|head|start|open|new)\b$
                  - metavariable-regex:
                      metavariable: $OBJECT
                      regex: ^(Net::HTTP|URI|HTTParty|Faraday|RestClient|HTTP|Excon|Typhoeus)$
              - pattern: open($URL, ...)
          - focus-metavariable: $URL

  - id: ruby-ssrf-parameter
    languages: [ruby]
    severity: WARNING
    message: An argument chooses which host the server connects to.
    metadata:
      cwe: CWE-918
      confidence: LOW
      remediation: Keep the scheme and host constant, or look the host up in a fixed list.
    mode: taint
    pattern-sources:
      - pattern-either:
          - pattern-regex: '@\w*ur[li]\b'
          - patterns:
              - pattern-either:
                  - pattern: |
                      def $METHOD(..., $PARAM, ...)
                        ...
                      end
                  - pattern: |
                      def self.$METHOD(..., $PARAM, ...)
                        ...
                      end
              - metavariable-regex:
                  metavariable: $PARAM
                  regex: (?i).*(url|uri|link|callback|hook|target|endpoint|address|source|feed)
              - focus-metavariable: $PARAM
    pattern-sanitizers: [*harmless, *fixed-host]
    pattern-sinks: [*fetch]

  - id: ruby-open-redirect
    languages: [ruby]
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
          - pattern: $NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(\w+_(path|url)|url_from|url_for)\b$
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: redirect_to($URL, ...)
              - pattern: redirect($URL, ...)
          - metavariable-regex:
              metavariable: $URL
              regex: (?!\w+:|:|\{|@)
          - pattern-not: "redirect_to(..., allow_other_host: false, ...)"
          - focus-metavariable: $URL

  - id: ruby-reflected-xss
    languages: [ruby]
    severity: ERROR
    message: Request data is written into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: HIGH
      remediation: Let the view escape it, or pass it through sanitize.
    mode: taint
    pattern-sources: [*request]
    pattern-sanitizers:
      - *harmless
      - &escaped
        exact: true
        patterns:
          - pattern-either:
              - pattern: $NAME(...)
              - pattern: $HELPER.$NAME(...)
          - metavariable-regex:
              metavariable: $NAME
              regex: \b(h|l|t|\w*escape\w*|sanitize|strip_tags|content_tag|link_to\w*|safe_join|render_\w+|to_json)\b$
    pattern-sinks:
      - &trusted
        patterns:
          - pattern-either:
              - pattern: $HTML.html_safe
              - pattern: raw($HTML)
          - focus-metavariable: $HTML
      # A Sinatra route answers with its last value.
      - patterns:
          - pattern-inside: |
              $VERB $ROUTE do
                ...
              end
          - metavariable-regex:
              metavariable: $VERB
              regex: ^(get|post|put)$
          - pattern: '"...#{$HTML}..."'
          - pattern-inside:
              pattern-regex: (?m)^\s*".*</?\w+>.*
          - focus-metavariable: $HTML

  - id: ruby-html-variable
    languages: [ruby]
    severity: WARNING
    message: Markup that holds a value is marked as safe, so the view will not escape it.
    metadata:
      cwe: CWE-79
      confidence: LOW
      remediation: Let the view escape it, or pass it through sanitize.
    mode: taint
    pattern-sources:
      - label: INPUT
        patterns: [*parameter]
      - label: VALUE
        requires: INPUT
        pattern-regex: <\w[^<>\n]*>[^<\n]*?#\{[^{}\n]+\}
    pattern-sanitizers: [*harmless, *escaped]
    pattern-sinks:
      - requires: VALUE
        patterns: [*trusted]

  - id: ruby-deserialize-request
    languages: [ruby]
    severity: ERROR
    message: Request data is deserialised, which can let its sender run code.
    metadata:
      cwe: CWE-502
      confidence: HIGH
      remediation: Use JSON.parse or YAML.safe_load.
    mode: taint
    pattern-sources: [*request]
    pattern-sinks:
      - &deserialize
        patterns:
          - patterns:
              - pattern: $OBJECT.$NAME($DATA, ...)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(load|restore|unsafe_load)\b$
              - metavariable-regex:
                  metavariable: $OBJECT
                  regex: ^(Marshal|YAML|Psych|Oj)$
          - focus-metavariable: $DATA

  - id: ruby-deserialize-parameter
    languages: [ruby]
    severity: WARNING
    message: An argument is deserialised, which can let whoever wrote it run code.
    metadata:
      cwe: CWE-502
      confidence: MEDIUM
      remediation: Use JSON.parse or YAML.safe_load.
    mode: taint
    pattern-sources: [*parameter]
    pattern-sanitizers:
      - pattern: File.$READ(...)
    pattern-sinks: [*deserialize]

  - id: ruby-xml-external-entities
    languages: [ruby]
    severity: ERROR
    message: The XML parser will fetch files and URLs that a document names.
    metadata:
      cwe: CWE-611
      confidence: HIGH
      remediation: Leave noent off.
    pattern-either:
      - pattern: $OPTIONS.noent
      - pattern: Nokogiri::XML::ParseOptions::NOENT

  - id: ruby-mass-assignment
    languages: [ruby]
    severity: WARNING
    message: The request chooses which fields of a record are set.
    metadata:
      cwe: CWE-915
      confidence: MEDIUM
      remediation: List the fields that may be set with permit, and leave out those that grant rights.
    pattern-either:
      - pattern: $PARAMS.permit!
      - patterns:
          - pattern: $PARAMS.permit(..., $FIELD, ...)
          - metavariable-regex:
              metavariable: $FIELD
              regex: ^:(admin|is_admin|role|superuser)$
      - patterns:
          - patterns:
              - pattern: $MODEL.$NAME($FIELDS)
              - metavariable-regex:
                  metavariable: $NAME
                  regex: \b(new|create|update|update_attributes|assign_attributes)\b[!?]?$
          - metavariable-regex:
              metavariable: $FIELDS
              regex: ^\bparams(\[:\w+\](?<!id\]))?\.to_unsafe_h|^params\[:(user|account|profile)\]$
