version: "2"
run:
  build-tags: [onnx]
  tests: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, lll, nilerr, revive, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '\s`\w+:".*"`$'
  settings:
    lll:
      line-length: 120
      tab-width: 4
    errcheck:
      exclude-functions:
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
formatters:
  enable: [gofmt]
