# GoMLX exports ONNX only under the first build tag. The second spares the daemon 0.6 MB.
export GOFLAGS := -tags=onnx,nethttpomithttp2
export CGO_ENABLED := 1
# Property tests draw the same cases each time. 0 draws new ones.
export RAPID_SEED ?= 1

# A measurement that fails must fail its target, though its output is piped on.
SHELL := bash -o pipefail
# Writes the tables in a measurement's output to docs/evidence.
EVIDENCE := go run ./cmd/evidence

LIBRARY := lib/libonnxruntime.so.1
LINT_VERSION := v2.16.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint
# The last release, from which upgrades are tested.
RELEASE := 4125877
RELEASED := .cache/release-$(RELEASE)
PREFIX ?= /usr/local
ARCHES ?= arm64 amd64
PROGRAMS ?= edged train
TRIPLE_arm64 := aarch64-linux-gnu
TRIPLE_amd64 := x86_64-linux-gnu
RACE_TESTS := AckAndReset|CommandsWorkOnceTheSource|SpeedComesFrom|AllAtOnce
LIVES := $(addprefix "$$EDGED_DATA"/,pronostia/Learning_set pronostia/Full_Test_Set/Bearing1_3 \
	pronostia/Full_Test_Set/Bearing3_3 ims/2nd_test:1 xjtu/35Hz12kN/Bearing1_1 xjtu/35Hz12kN/Bearing1_2 trends)

.PHONY: build setup demo install deb test test-sweeps test-race test-packages fixtures test-boot soak converters page-timings detection scenarios months lint bench bench-go fuzz data figures rul-figures reproduce models clean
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

install: build
	packaging/install "$(DESTDIR)" "$(PREFIX)" $(LIBRARY)

deb: $(ARCHES:%=deb-%)

.PRECIOUS: .cache/%/libonnxruntime.so.1
.cache/%/libonnxruntime.so.1: scripts/fetch-onnxruntime
	@scripts/fetch-onnxruntime $* $@

deb-%: .cache/%/libonnxruntime.so.1 setup
	@scripts/need dpkg-deb:dpkg $(TRIPLE_$*)-gcc:crossbuild-essential-$*
	GOARCH=$* CC=$(TRIPLE_$*)-gcc go build -trimpath -ldflags=-s -o .cache/$*/ $(PROGRAMS:%=./cmd/%)
	for program in $(PROGRAMS); do packaging/deb $$program $* .cache/$*/$$program $< || exit; done

# Tests on real recordings read EDGED_DATA, and skip without it.
test: setup
	@scripts/need mosquitto:mosquitto mosquitto_sub:mosquitto-clients systemd-analyze:systemd chromium:chromium sox:sox \
		mbpoll:mbpoll
	@test -n "$$EDGED_DATA" || echo "EDGED_DATA is not set, so the tests on real recordings are skipped."
	go test -count=1 -timeout=40m -skip Sweep ./...

# The tests that go through many seeds, files or lives.
test-sweeps: setup
	go test -count=1 -timeout=40m -run Sweep ./...

# The race detector, on the packages where goroutines meet and on the daemon itself.
test-race: setup
	@scripts/need mosquitto:mosquitto mosquitto_sub:mosquitto-clients
	go test -race -count=1 ./acquire ./acquire/adc ./acquire/pipe ./internal/speedtopic ./publish ./systemd
	go test -race -count=1 -short ./internal/gateway ./internal/store ./internal/waveform ./internal/page ./internal/exporter
	go test -race -count=1 ./e2e -run '$(RACE_TESTS)'

$(RELEASED)/dist: | setup
	scripts/build-release $(RELEASE) $(RELEASED) $(LIBRARY)

# Records what the last release stores. Each release's files are made once, and kept for good.
fixtures: $(RELEASED)/dist
	go test -count=1 ./e2e -run RecordWhatAReleaseStores -record $(RELEASE)

# Installs the packages in a private namespace, which needs root.
test-packages: build deb $(RELEASED)/dist
	@scripts/need qemu-aarch64-static:qemu-user-static mosquitto:mosquitto systemd-analyze:systemd sqlite3:sqlite3
	go test -count=1 -timeout=20m -v ./e2e -run Package -packages -release $(RELEASE)

# Boots the arm64 package on an emulated machine, with a real kernel and systemd.
test-boot: deb-arm64
	@scripts/need mmdebstrap:mmdebstrap qemu-system-aarch64:qemu-system-arm dtc:device-tree-compiler cpio:cpio
	e2e/boot/run

# Kills, power cuts, a month's backlog and a year's readings.
soak: setup
	@scripts/need mosquitto:mosquitto mosquitto_sub:mosquitto-clients
	go test -count=1 -v ./publish -run PaceStays | $(EVIDENCE)
	go test -count=1 -timeout=1h -v ./e2e -run '^TestSoak' -soak | $(EVIDENCE)
	go test -count=1 -timeout=3h -v ./e2e -run SweepAYear -soak | $(EVIDENCE)

# The emulated converters' accuracy, and what their faults and missed samples do.
converters: data setup
	go test -count=1 -timeout=40m -v ./internal/monitor ./e2e -run '^Test(Sweep)?Converter' | $(EVIDENCE)

# The status page's answers on a year's store, which takes 1.5 GB of temporary disk.
page-timings: setup
	go test -timeout=40m -v ./e2e -run '^$$' -bench ThePage | $(EVIDENCE)

# The figures of docs/evidence/verdict.md on another simulator's machines, which GENERATOR makes.
SEEDS ?= 121,122,123,124,125,126,127,128,129,130
scenarios: setup
	@test -n "$(GENERATOR)" || { echo "Set GENERATOR to the command that makes the scenarios' signals." >&2; exit 1; }
	go test -count=1 -timeout=4h -v ./internal/monitor -run Scenarios -generator '$(GENERATOR)' -seeds $(SEEDS) | $(EVIDENCE)

# Months in service: so many with so many seconds of each period, on seeds from 601, and two with a fault.
MONTHS ?= 14x1s 13x2s 2x3s 1x5s
months: setup
	go test -count=1 -timeout=4h -v ./internal/monitor -run Months -seed 601 -months '$(MONTHS)' | $(EVIDENCE)

# The figures of docs/evidence/diagnosis.md: defects that are found, and false names.
detection: data setup
	go test -count=1 -v ./diagnosis -run Noise -detection
	go test -count=1 -timeout=30m -v ./e2e -run Detection -detection | $(EVIDENCE)

lint: $(LINT)
	go vet ./...
	$(LINT) run

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Times edged against the Python peer. ONLY=latency,cpu picks measures.
bench: data build
	bench/run $(if $(ONLY),--only $(ONLY)) | $(EVIDENCE)

bench-go: setup
	go test -p 1 -run '^$$' -bench . -benchmem ./...

# Runs each fuzz test in turn, for FUZZTIME. `make test` runs only their seeds.
fuzz: setup
	@grep -rHo --include='*fuzz_test.go' '^func Fuzz[A-Za-z0-9]*' acquire infer internal | while IFS=': ' read -r file _ name; do \
		echo "$$file: $$name"; \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FUZZTIME),30s) -fuzzminimizetime 100x "./$${file%/*}" || exit; \
	done

data:
	@test -n "$$EDGED_DATA" || { echo "Set EDGED_DATA to the folder that holds pronostia/, ims/, xjtu/ and trends/." >&2; exit 1; }

# The figures of docs/evidence/verdict.md.
figures: data build
	go test -count=1 -timeout=1h -v -run Figure ./internal/monitor -whole | $(EVIDENCE)

# The figures of docs/evidence/models.md on remaining useful life, each life left out in turn.
rul-figures: data build
	go test -count=1 -v -run Figure ./internal/training/learn | $(EVIDENCE)
	bin/train eval --leave-one-out $(LIVES) --predictor-steps 0 --ash-steps 0 --out .cache/report-hours \
		--evidence rul | $(EVIDENCE)
	bin/train eval --leave-one-out $(LIVES) --folds 0 --out .cache/report-networks --evidence networks | $(EVIDENCE)

# The papers' figures in docs/evidence/models.md. It resumes from .cache/reproduce: remove that when the code changes.
reproduce: data build
	bin/train reproduce "$$EDGED_DATA" --work .cache/reproduce --only tasks,ash,indicators,xjtu --evidence | $(EVIDENCE)

# Retrains the default bundle.
models: data build
	rm -rf .cache/bundle
	bin/train fit $(LIVES) --out .cache/bundle
	mkdir -p models/default
	mv .cache/bundle/* models/default/

clean:
	rm -rf bin lib dist .cache
