# Semgrep parses none of these formats, so each rule matches text.
# A repeat that could run past the next opening mark has a bound, which keeps a long line linear.
rules:
  - id: template-safe-filter
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Remove the filter, or clean the value with an HTML sanitiser first.
    paths:
      include: ["*.html", "*.jinja", "*.twig", "*.njk"]
    pattern-regex: |-
      (?x)\{\{(?!\s*["']|[^{}]*(json|escape|sanitize|clean|bleach|help_text|\())[^{}]*\|\s*(safe|raw)\b[^{}]*\}\}
      |\{%-?\s*autoescape\s+(off|false)

  - id: template-ejs-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Write <%= value %>, which escapes it.
    paths:
      include: ["*.ejs", "*.html"]
    pattern-regex: <%-(?!\s*(include|partial|body\b|["'])|[^%]*(escape|sanitize))[^%]+%>

  - id: template-mustache-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Write {{value}}, which escapes it.
    paths:
      include: ["*.hbs", "*.html"]
    pattern-regex: \{\{\{(?!\s*(body|yield)\s*\})\s*[\w.]+\s*\}\}\}|\{@?\w[\w.]*\|s\}

  - id: template-pug-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: "Write = or #{value}, which escape it."
    paths:
      include: ["*.pug"]
    pattern-regex: (?m)!\{[^}\n]{1,300}\}|^[ \t]*[\w.#-]*(\(.*\))?!=[ \t]*[a-zA-Z].*

  - id: template-erb-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Remove raw or html_safe, or pass the value through sanitize.
    paths:
      include: ["*.erb"]
    pattern-regex: |-
      (?x)<%=\s*raw[\s(]+[@\w.\[\]:]+(?<!to_json)\)?\s*-?%>|<%==\s*[@\w.\[\]:]+(?<!to_json)\s*%>
      |<%=\s*[@\w.\[\]:'"]+(?<!to_json)(?<!["'])\.html_safe|<%=\s*"[^"\n]*\#\{[^%]*"\.html_safe

  - id: template-thymeleaf-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Use th:text, which escapes it.
    paths:
      include: ["*.html"]
    pattern-regex: th:utext\s*=\s*"[^"]*[$*]\{|\[\(\$\{

  - id: template-jsp-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Write it with <c:out>, and leave escapeXml on.
    paths:
      include: ["*.jsp", "*.jspf", "*.jspx"]
    pattern-regex: |-
      (?x)<%=(?![^%]*([eE]scape|[eE]ncode))[^%]*\bget(Parameter|Header|Attribute|QueryString)\(
      |\bout\.print(ln)?\((?=.{0,300}?getParameter\()(?!.{0,300}?([eE]scape|[eE]ncode)).{0,300}getParameter\(
      |escape(Xml)?="false"|(?<!value="|page="|url=")\$\{(param|header|cookie)\.\w+\}

  - id: template-razor-unescaped
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: "Write @value or <%: value %>, which escape it."
    paths:
      include: ["*.cshtml", "*.razor", "*.aspx", "*.ascx", "*.master"]
    pattern-regex: |-
      (?x)Html\.Raw\((?!\s*"[^"]*"\s*\)|.{0,300}?(Json|Encode|Sanitize))|\(MarkupString\)
      |<%=\s*Request[.\[](Q|Form|Params|")

  - id: template-html-binding
    languages: [generic]
    severity: WARNING
    message: A template writes a value into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Bind it as text, or clean it with DOMPurify.
    paths:
      include: ["*.vue", "*.html"]
    pattern-regex: |-
      (?x)\bv-html\s*=\s*"(?![^"]*([sS]anitize|\$t\())
      |\{@html\s(?=[^}]{1,300}\})(?![^}]{0,300}[sS]anitize)

  - id: template-mybatis-substitution
    languages: [generic]
    severity: WARNING
    message: MyBatis pastes a value into an SQL statement.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: "Write #{name}, which binds the value, in place of ${name}."
    paths:
      include: ["*.xml"]
    patterns:
      - pattern-inside:
          pattern-regex: (?s)<mapper\s+namespace.*
      - pattern-regex: \$\{(?!criterion\.|orderByClause)\w[^}\n]{0,300}\}
