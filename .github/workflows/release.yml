# On a tag, tests Pleach on all three systems, makes the downloads, and tries each on its own system.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked

  build:
    strategy:
      matrix:
        include:
          # The Linux download needs a C library at least as new as that of the system it is built on.
          - { system: linux, os: ubuntu-22.04 }
          - { system: windows, os: ubuntu-22.04 }
          - { system: macos, os: macos-latest }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.system == 'macos'
        run: brew install pandoc
      - if: matrix.system != 'macos'
        run: bash .ci/debian pandoc
      - if: matrix.system == 'windows'
        uses: mamba-org/setup-micromamba@v2
      - run: python3 .ci/archives ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: |
            target/archives/*.zip
            target/archives/*.tar.gz
          if-no-files-found: error

  try:
    needs: build
    strategy:
      matrix:
        include:
          - { system: linux, os: ubuntu-22.04, unpack: tar -xzf *.tar.gz }
          - { system: windows, os: windows-latest, unpack: 7z x *.zip }
          - { system: macos, os: macos-latest, unpack: tar -xzf *.tar.gz }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.system }}
      - run: ${{ matrix.unpack }}
      - run: cd pleach-*/ && ./pleach test --project samples

  publish:
    needs: [test, try]
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "Pleach $GITHUB_REF_NAME" pleach-*
        env:
          GH_TOKEN: ${{ github.token }}
