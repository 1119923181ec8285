# Rules for the lines that were added or rewritten since version 0.1.
version: "2"
linters:
  default: none
  enable: [lll]
  settings:
    lll:
      line-length: 120
      tab-width: 4
issues:
  new-from-rev: 9c369d7
  max-issues-per-linter: 0
  max-same-issues: 0
