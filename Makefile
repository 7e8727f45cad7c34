# Tools and intermediate files live outside the checkout, so a fresh clone builds quickly.
export CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cipherlens
export CARGO_BUILD_BUILD_DIR ?= $(CACHE)/build
export PATH := $(CACHE)/rust/bin:$(CACHE)/trunk/bin:$(CACHE)/python/bin:$(CACHE)/bin:$(PATH)
# make would look for a simple command on the PATH that it started with.
SHELL := /usr/bin/env bash

PORT ?= 8080
DEVICE ?= cuda

.PHONY: demo build site package test lint models bench bench-gpu
.NOTPARALLEL:

demo:
	scripts/setup web
	trunk serve --port $(PORT)

build:
	scripts/setup rust
	cargo build --locked --release

site:
	scripts/setup web
	trunk build

package: build site
	scripts/package

test: lint build site
	cargo test --locked --release
	node --test --test-concurrency=1 --test-reporter=spec tests/*/*.test.js

lint:
	scripts/setup rust node test
	cargo fmt --all --check
	cargo clippy --locked --release --all-targets -- -D warnings
	cargo clippy --locked --release --target wasm32-unknown-unknown --all-features \
		--package cipherlens-web --package cipherlens-worker -- -D warnings
	npm run lint
	ruff check --no-cache && ruff format --check --no-cache
	mypy --cache-dir "$(CACHE)/mypy" --disallow-untyped-defs --ignore-missing-imports bench scripts
	shellcheck .ci/run $$(grep -ls '^#!.*bash' scripts/* examples/* tests/slurm/*)

models:
	scripts/setup rust node
	scripts/make-models

bench bench-gpu: export PATH := $(CURDIR)/target/release:$(CACHE)/bench/bin:$(PATH)

bench: build site
	scripts/setup node test bench
	python bench/compare.py $(or $(TABLES),networks pairs accuracy browser commands crack crack-accuracy)

bench-gpu: build
	scripts/setup bench
	python bench/compare.py --device $(DEVICE) $(or $(TABLES),networks table)
