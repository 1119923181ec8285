# The code in scriptlets and script blocks, which Semgrep does not parse. Every pattern has one shape:
#   (1: a dangerous call) its arguments (2: outside data)
#   | (3: a variable) = group 2, and within 1,000 characters group 1 with that variable among its arguments.
# Data inside another call, such as parseInt, does not count, except in template-script-xss.
# Bounded repeats keep a long line linear.
rules:
  - id: embedded-command-injection
    languages: [generic]
    severity: ERROR
    message: Request data reaches a command in a template.
    metadata:
      cwe: CWE-78
      confidence: MEDIUM
      remediation: Run a fixed program, and check its arguments against a list of allowed values.
    paths: &server
      include: ["*.jsp", "*.jspf", "*.jspx", "*.erb", "*.rhtml", "*.ejs",
                "*.cshtml", "*.razor", "*.aspx", "*.ascx", "*.ashx", "*.master"]
    pattern-regex: |-
      (?x)((?:getRuntime\(\)|\b(?:rt|runtime|child_process|cp)|child_process["']\))\.exec\(|\bexecSync\(
      |\b(?:ProcessBuilder|Process\.Start|ProcessStartInfo)\(|%x[({]|<%=?[ ]*`
      |(?:(?<![\w.])(?:system|exec|spawn)|\bIO\.popen|\bOpen3\.\w+)(?:\(|[ ](?="|params))(?!"(?!\w*sh")[\w/]+",))
      (?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?
      (\brequest\.get(?:Parameter|Header|QueryString)|\bparams\[(?![^\]\n]{0,60}\]\.(?:to_i|to_f|shellescape))
      |\bRequest(?:\.(?:Query|QueryString|Form|Params|Headers|Cookies))?\[|\breq\.(?:query|body|params)\b)
      |\b(\w++)[ ]*=[ ]*(?:\(String\)\s*)?(?2)(?s:.{0,1000}?)
      \K(?1)(?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?(?<=[+(,{=]|[+(,{=][ ])\3\b(?!\.(?:to_i|to_f|shellescape))

  - id: embedded-sql-injection
    languages: [generic]
    severity: ERROR
    message: Request data becomes part of an SQL statement in a template.
    metadata:
      cwe: CWE-89
      confidence: MEDIUM
      remediation: Keep the statement constant and pass values as parameters.
    paths: *server
    pattern-regex: |-
      (?x)((?:"[ ]*(?i:select\s[^;\n]{0,200}?\sfrom|insert\s+into|update\s+\w+\s+set|delete\s+from)\s
      [^;\n]{0,200}?(?:\+[ ]*|\{))|\.(?:where|order|having|joins)\("[^"\n]{0,200}?\#\{
      |\b(?:executeQuery|executeUpdate|prepareStatement|SqlCommand|find_by_sql)\()
      (\brequest\.get(?:Parameter|Header|QueryString)|\bparams\[(?![^\]\n]{0,60}\]\.(?:to_i|to_f|shellescape))
      |\bRequest(?:\.(?:Query|QueryString|Form|Params|Headers|Cookies))?\[|\breq\.(?:query|body|params)\b)
      |\b(\w++)[ ]*=[ ]*(?:\(String\)\s*)?(?2)(?s:.{0,1000}?)
      \K(?1)\3\b(?!\.(?:to_i|to_f|shellescape))

  - id: embedded-code-injection
    languages: [generic]
    severity: ERROR
    message: Request data is run as code in a template.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Parse the value as data, or choose from a fixed list of actions.
    paths: *server
    pattern-regex: |-
      (?x)(\b(?:eval|instance_eval|class_eval|EvaluateAsync)(?:\(|[ ](?="|params))|\brender[ (]inline:)
      (?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?
      (\brequest\.get(?:Parameter|Header|QueryString)|\bparams\[(?![^\]\n]{0,60}\]\.(?:to_i|to_f|shellescape))
      |\bRequest(?:\.(?:Query|QueryString|Form|Params|Headers|Cookies))?\[|\breq\.(?:query|body|params)\b)
      |\b(\w++)[ ]*=[ ]*(?:\(String\)\s*)?(?2)(?s:.{0,1000}?)
      \K(?1)(?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?(?<=[+(,{=]|[+(,{=][ ])\3\b(?!\.(?:to_i|to_f|shellescape))

  - id: embedded-path-traversal
    languages: [generic]
    severity: ERROR
    message: Request data chooses a file that a template includes or opens.
    metadata:
      cwe: CWE-22
      confidence: MEDIUM
      remediation: Choose the file from a fixed list.
    paths: *server
    pattern-regex: |-
      (?x)(<(?:jsp:include|jsp:forward|c:import)\s+(?:page|url)=["'][\w/.-]*(?:<%=[ ]*|\$\{)
      |\b(?:include|getRequestDispatcher|new[ ](?:java\.io\.)?File(?:InputStream|Reader)?|File\.(?:[rR]ead\w*|open)
      |Server\.Execute|WriteFile|RenderPage|Html\.(?:Render)?Partial(?:Async)?)\(
      |\brender[ (](?:(?:file|partial|template):[ ]*)?(?="|params))
      [^;\n%(),]{0,120}?
      (\brequest\.get(?:Parameter|Header|QueryString)|\bparams\[(?![^\]\n]{0,60}\]\.(?:to_i|to_f|shellescape))
      |\bRequest(?:\.(?:Query|QueryString|Form|Params|Headers|Cookies))?\[|\breq\.(?:query|body|params)\b
      |(?<=\$\{)param\.)
      |\b(\w++)[ ]*=[ ]*(?:\(String\)\s*)?(?2)(?s:.{0,1000}?)
      \K(?1)[^;\n%(),]{0,120}?(?<=[+(,{=]|[+(,{=][ ])\3\b(?!\.(?:to_i|to_f|shellescape))

  - id: embedded-response-xss
    languages: [generic]
    severity: WARNING
    message: A template writes request data into HTML unescaped.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Encode the value for HTML first.
    paths:
      include: ["*.jsp", "*.jspf", "*.jspx", "*.cshtml", "*.aspx", "*.ascx", "*.ashx", "*.master"]
    pattern-regex: |-
      (?x)(\bResponse\.Write\(|\bout\.(?:print|println|write)\()
      (?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?
      (\brequest\.get(?:Parameter|Header|QueryString)|\bparams\[(?![^\]\n]{0,60}\]\.(?:to_i|to_f|shellescape))
      |\bRequest(?:\.(?:Query|QueryString|Form|Params|Headers|Cookies))?\[|\breq\.(?:query|body|params)\b)
      |\b(\w++)[ ]*=[ ]*(?:\(String\)\s*)?(?2)(?s:.{0,1000}?)
      \K(?1)(?:"[^"\n]{0,200}")?[^;\n%()]{0,120}?(?<=[+(,{=]|[+(,{=][ ])\3\b(?!\.(?:to_i|to_f|shellescape))

  - id: embedded-script-eval
    languages: [generic]
    severity: ERROR
    message: Part of the page's address is run as code.
    metadata:
      cwe: CWE-95
      confidence: MEDIUM
      remediation: Parse the value as data, with JSON.parse or URLSearchParams.
    paths: &pages
      include: ["*.html", "*.htm", "*.xhtml", "*.ejs", "*.hbs", "*.njk", "*.jinja", "*.twig", "*.vue", "*.svelte",
                "*.jsp", "*.jspf", "*.jspx", "*.erb", "*.rhtml", "*.cshtml", "*.aspx", "*.ascx", "*.master", "*.php"]
    pattern-regex: |-
      (?x)(\b(?:eval|new[ ]Function|setTimeout|setInterval)\()
      [^;\n(){]{0,120}?(?:(?:decodeURI(?:Component)?|unescape|atob)\()?
      ((?:\bnew[ ]URL(?:SearchParams)?\()?(?:\b(?:window|document)\.)?\blocation\.(?:hash|search|href)
      |\b\w*(?:[pP]arams|[qQ]uery|qs)\.get\(|\bdocument\.(?:URL|referrer)|\bwindow\.name\b)
      |\b(\w++)[ ]*=[ ]*(?:(?:decodeURI(?:Component)?|unescape|atob)\()?(?2)(?s:.{0,1000}?)
      \K(?1)[^;\n(){]{0,120}?(?:(?:decodeURI(?:Component)?|unescape|atob)\()?(?<=[+(,{=]|[+(,{=][ ])\3\b

  - id: template-script-xss
    languages: [generic]
    severity: WARNING
    message: Part of the page's address is parsed as HTML.
    metadata:
      cwe: CWE-79
      confidence: MEDIUM
      remediation: Assign it to textContent, or clean it with DOMPurify.
    paths: *pages
    pattern-regex: |-
      (?x)((?:\.(?:inner|outer)HTML\s*\+?=|document\.write(?:ln)?\(|\.html\(|\.insertAdjacentHTML\()
      (?![^\n]{0,200}?(?:encodeURI|escapeHtml|sanitize)))
      [^\n]{0,200}?
      ((?:\bnew[ ]URL(?:SearchParams)?\()?(?:\b(?:window|document)\.)?\blocation\.(?:hash|search|href)
      |\b\w*(?:[pP]arams|[qQ]uery|qs)\.get\(|\bdocument\.(?:URL|referrer)|\bwindow\.name\b)
      |\b(\w++)[ ]*=[ ]*(?:(?:decodeURI(?:Component)?|unescape|atob)\()?(?2)(?s:.{0,1000}?)
      \K(?1)[^;\n]{0,200}?(?<=[+(,{=]|[+(,{=][ ])\3\b
