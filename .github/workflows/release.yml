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
  # Without it, the C in the build would need the runner's own version of macOS.
  MACOSX_DEPLOYMENT_TARGET: "11.0"

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          # Both are built on Debian 12. The Linux download needs a C library as new as that of the system it is
          # built on, and mimalloc needs MinGW 10 or later.
          - { system: linux, os: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { system: windows, os: ubuntu-24.04, container: "rust:1.95.0-bookworm" }
          - { system: macos, os: macos-latest, container: "" }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v7
      # In a container the checkout belongs to another user, and git would refuse to list its files.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: matrix.system == 'macos'
        run: brew install pandoc
      - if: matrix.system != 'macos'
        run: bash .ci/debian pandoc python3
      - if: matrix.system == 'windows'
        uses: mamba-org/setup-micromamba@v3
      - run: python3 .ci/archives ${{ matrix.system }}
      - uses: actions/upload-artifact@v7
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
          - { system: linux, os: ubuntu-24.04, unpack: tar -xzf *.tar.gz }
          - { system: windows, os: windows-latest, unpack: 7z x *.zip }
          - { system: macos, os: macos-latest, unpack: tar -xzf *.tar.gz }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: ${{ matrix.system }}
      - run: ${{ matrix.unpack }}
      - run: cd pleach-*/ && ./pleach test --project samples

  publish:
    needs: [test, try]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --title "Pleach $GITHUB_REF_NAME" pleach-*
        env:
          GH_TOKEN: ${{ github.token }}
