version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      exclude-functions:
        # Closing an input loses nothing. Outputs end with Commit, which is checked.
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (github.com/inlay/inlay/internal/storage.File).Close
    # Imports point down the layers of docs/architecture.md: each rule keeps one layer out of those beneath it.
    depguard:
      rules:
        below-columns-and-storage:
          files: ["**/internal/{errs,work,version}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/column
            - pkg: github.com/inlay/inlay/internal/storage
        below-values:
          files: ["**/internal/{errs,work,version,column,storage}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/parse
            - pkg: github.com/inlay/inlay/internal/render
            - pkg: github.com/inlay/inlay/internal/guess
            - pkg: github.com/inlay/inlay/internal/adapt
            - pkg: github.com/inlay/inlay/internal/textin
            - pkg: github.com/inlay/inlay/internal/expr
            - pkg: github.com/inlay/inlay/internal/structs
        below-formats:
          files: ["**/internal/{errs,work,version,column,storage,parse,render,guess,adapt,textin,expr,structs}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/parquet
            - pkg: github.com/inlay/inlay/internal/csv
            - pkg: github.com/inlay/inlay/internal/json
            - pkg: github.com/inlay/inlay/internal/avro
            - pkg: github.com/inlay/inlay/internal/xlsx
            - pkg: github.com/inlay/inlay/internal/textout
            - pkg: github.com/inlay/inlay/internal/tablemeta
            - pkg: github.com/inlay/inlay/internal/sorter
            - pkg: github.com/inlay/inlay/internal/profile
            - pkg: github.com/inlay/inlay/internal/compare
            - pkg: github.com/inlay/inlay/internal/ddl
        below-row-groups:
          files: ["**/internal/{errs,work,version,column,storage,parse,render,guess,adapt,textin,expr,structs,parquet,csv,json,avro,xlsx,textout,tablemeta,sorter,profile,compare,ddl}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/formats
            - pkg: github.com/inlay/inlay/internal/filter
            - pkg: github.com/inlay/inlay/internal/inplace
            - pkg: github.com/inlay/inlay/internal/salvage
        below-scan:
          files: ["**/internal/{errs,work,version,column,storage,parse,render,guess,adapt,textin,expr,structs,parquet,csv,json,avro,xlsx,textout,tablemeta,sorter,profile,compare,ddl,formats,filter,inplace,salvage}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/scan
        below-dataset:
          files: ["**/internal/{errs,work,version,column,storage,parse,render,guess,adapt,textin,expr,structs,parquet,csv,json,avro,xlsx,textout,tablemeta,sorter,profile,compare,ddl,formats,filter,inplace,salvage,scan}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/dataset
        below-front:
          files: ["**/internal/{errs,work,version,column,storage,parse,render,guess,adapt,textin,expr,structs,parquet,csv,json,avro,xlsx,textout,tablemeta,sorter,profile,compare,ddl,formats,filter,inplace,salvage,scan,dataset}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/sql
            - pkg: github.com/inlay/inlay/internal/web
            - pkg: github.com/inlay/inlay/internal/workspace
            - pkg: github.com/inlay/inlay/internal/cli
            - pkg: github.com/inlay/inlay$
        clients:
          files: ["**/internal/{web,cli}/**", "!$test"]
          deny:
            - pkg: github.com/inlay/inlay/internal/scan
            - pkg: github.com/inlay/inlay/internal/dataset
            - pkg: github.com/inlay/inlay/internal/parquet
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
