version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - revive
    - unconvert
    - unparam
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: superfluous-else
        - name: unused-parameter
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
