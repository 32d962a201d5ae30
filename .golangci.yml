version: "2"

run:
  allow-serial-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/stubsmith/stubsmith]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - intrange
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usetesting
    - wastedassign

  exclusions:
    rules:
      # A deferred Close is for reading. Code that writes checks Close itself.
      - linters: [errcheck]
        source: '^\s*defer \S+\.Close\(\)'

  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    errorlint:
      errorf: false # %v keeps a cause out of errors.Is on purpose.
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # Some apply to one GOOS only.
    staticcheck:
      # ST1005: messages for users may be sentences, or begin with a name.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1001, -QF1008]
    revive:
      rules:
        - name: context-as-argument
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code

    # Imports point one way: cmd -> builder or stub -> stub/engine -> lcp.
    depguard:
      rules:
        lcp:
          files: ["${base-path}/lcp/**", "!$test"]
          deny:
            - {pkg: github.com/stubsmith/stubsmith/builder, desc: lcp is the bottom layer}
            - {pkg: github.com/stubsmith/stubsmith/stub, desc: lcp is the bottom layer}
        engine:
          files: ["${base-path}/stub/engine/**", "!$test"]
          list-mode: lax
          allow: [github.com/stubsmith/stubsmith/stub/engine]
          deny:
            - {pkg: github.com/stubsmith/stubsmith/stub, desc: the engine knows no window and no registry}
        stub:
          files: ["${base-path}/stub/**", "${base-path}/cmd/stub/**", "!$test"]
          deny:
            - {pkg: github.com/stubsmith/stubsmith/builder, desc: the stub never builds}
        builder:
          files: ["${base-path}/builder/**", "!$test"]
          list-mode: lax
          allow: [github.com/stubsmith/stubsmith/stub/engine]
          deny:
            - {pkg: github.com/stubsmith/stubsmith/stub, desc: the builder uses only the engine}
        product:
          files: ["!${base-path}/scripts/**", "!$test"]
          deny:
            - {pkg: github.com/stubsmith/stubsmith/scripts, desc: scripts are for tests and development}
        # Every byte of these packages ships in every Windows installer.
        stub-size:
          files:
            - "${base-path}/stub/**"
            - "${base-path}/lcp/**"
            - "${base-path}/cmd/stub/**"
            - "!$test"
            - "!**/*_linux.go"
            - "!**/*_unix.go"
            - "!**/*_other.go"
          deny:
            - {pkg: github.com/schollz/progressbar, desc: it imports net/http}
            - {pkg: net/http, desc: too large for the stub}
            - {pkg: regexp, desc: too large for the stub}
            - {pkg: image/, desc: the builder decodes pictures}
            - {pkg: text/template, desc: too large for the stub}
            - {pkg: log/slog, desc: too large for the stub}
            - {pkg: debug/, desc: too large for the stub}
            - {pkg: golang.org/x/text, desc: too large for the stub}
