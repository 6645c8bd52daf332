# Tests each push and pull request on all three systems. A tag is tested by release.yml, which calls this.
name: Test
on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  RUSTUP_TOOLCHAIN: 1.95.0
  MACOSX_DEPLOYMENT_TARGET: "11.0"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked

  # The linters, the other Luas, the hosts, the example games and the real window.
  checks:
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      # In a container the checkout belongs to another user, and git would refuse to read it.
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
      - run: bash .ci/run
