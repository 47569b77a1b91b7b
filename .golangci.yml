version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      exclude-functions:
        # Closing an input loses nothing. Outputs end with Commit, which is checked.
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (github.com/inlay/inlay/internal/storage.File).Close
    errorlint:
      comparison: false # io.EOF ends a stream only when it is bare
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
