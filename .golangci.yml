version: "2"
run:
  build-tags: [onnx]
  tests: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, nilerr, revive, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions:
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
formatters:
  enable: [gofmt]
