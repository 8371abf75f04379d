# GoMLX needs Go 1.27, and exports ONNX only under this build tag.
export GOTOOLCHAIN := go1.27.3
export GOFLAGS := -tags=onnx
export CGO_ENABLED := 1

LIBRARY := lib/libonnxruntime.so.1
LINT_VERSION := v2.15.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint

.PHONY: build setup demo test lint bench data figures leave-one-out models clean
.DEFAULT_GOAL := build

setup: $(LIBRARY)
	@scripts/need gcc:build-essential

$(LIBRARY): scripts/fetch-onnxruntime
	@scripts/fetch-onnxruntime "$$(go env GOARCH)" $@

build: setup
	go build -trimpath -o bin/ ./cmd/edged ./cmd/train

demo: setup
	go build -trimpath -o bin/ ./cmd/edged ./cmd/demo
	@bin/demo run

# Tests on real recordings read EDGED_DATA, and skip without it.
test: setup
	@scripts/need mosquitto:mosquitto mosquitto_sub:mosquitto-clients
	@test -n "$$EDGED_DATA" || echo "EDGED_DATA is not set, so the tests on real recordings are skipped."
	go test -count=1 -timeout=20m ./...

lint: $(LINT)
	go vet ./...
	$(LINT) run

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: setup
	go test -p 1 -run '^$$' -bench . -benchmem ./...

data:
	@test -n "$$EDGED_DATA" || { echo "Set EDGED_DATA to the folder that holds pronostia/ and ims/." >&2; exit 1; }

# The figures of docs/health.md.
figures: data setup
	go test -count=1 -v -run Figure ./internal/monitor

leave-one-out: data build
	scripts/leave-one-out "$$EDGED_DATA"

# Retrains the default bundle.
models: data build
	rm -rf .cache/bundle
	bin/train fit "$$EDGED_DATA/pronostia/Learning_set" "$$EDGED_DATA/ims/2nd_test:1" \
		--hold-out "$$EDGED_DATA/pronostia/Full_Test_Set" --out .cache/bundle
	mkdir -p models/default
	mv .cache/bundle/* models/default/

clean:
	rm -rf bin lib .cache
