# docs/development.md describes these targets and their variables.

VERSION ?= $(shell git describe --tags --always --dirty)
FUZZTIME ?= 10s

.PHONY: build test lint bench dist fuzz

build:
	go build -o bin/ ./cmd/stubsmith

test:
	go test -timeout 30m ./...

lint:
	GOOS=linux go vet ./...
	GOOS=windows go vet ./...
	GOOS=windows GOARCH=386 go vet ./cmd/stub
	GOOS=darwin GOARCH=arm64 go vet ./cmd/stubsmith
	GOOS=linux golangci-lint run
	GOOS=windows golangci-lint run

bench:
	go run ./scripts/bench -suite '$(SUITE)' -corpus '$(CORPUS)' -peer '$(PEER)' -level '$(LEVEL)' $(BENCHFLAGS)

dist:
	go run ./scripts/dist -version '$(VERSION)'

fuzz:
	scripts/fuzz.sh $(FUZZTIME)
