version: "2"
linters:
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      ignore-rules: [mosquitto]
    usetesting:
      os-mkdir-temp: false # a socket's path must be short
  exclusions:
    rules:
      - path: _test\.go
        linters: [revive]
        text: "unused-parameter: parameter 't'"
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
