# Tools and intermediate files live outside the checkout, so a fresh clone builds quickly.
export CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cipherlens
export CARGO_BUILD_BUILD_DIR ?= $(CACHE)/build
export PATH := $(CACHE)/rust/bin:$(CACHE)/trunk/bin:$(CACHE)/python/bin:$(CACHE)/bin:$(PATH)
# make would look for a simple command on the PATH that it started with.
SHELL := /usr/bin/env bash

PORT ?= 8080

.PHONY: demo build site test lint models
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

# Test dependencies change the features of others, so the binary is built with them, not twice.
test: lint site
	cargo build --locked --release --all-targets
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
	shellcheck .ci/run scripts/*

models:
	scripts/setup rust node
	scripts/make-models
