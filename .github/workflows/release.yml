# Tests and packs accord on each system. For a tag, it then publishes. See docs/releasing.md.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      CC_x86_64_unknown_linux_musl: musl-gcc
      CC_aarch64_unknown_linux_musl: musl-gcc
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install the tools
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup default 1.95
          pip install 'maturin[zig]>=1.9,<2'
          case $TARGET in *-musl) sudo apt-get update && sudo apt-get install -y musl-tools ;; esac
      - name: Test
        run: cargo test --locked --workspace --no-fail-fast --target "$TARGET"
      - name: Pack
        run: |
          case $TARGET in
          # zig links against glibc 2.17, so the program also runs on old distributions.
          *-linux-gnu) set -- --zig --compatibility manylinux2014 ;;
          *-linux-musl) set -- --compatibility musllinux_1_2 ;;
          esac
          cargo xtask dist --target "$TARGET" --all-systems --out dist -- "$@"
      - name: Install each package, and use it
        run: .ci/packages dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check the tag and the address in Cargo.toml
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          cargo metadata --no-deps --format-version 1 | jq -e '.packages[]
            | select(.name == "cargo-accord")
            | "v" + .version == env.GITHUB_REF_NAME
              and .repository == env.GITHUB_SERVER_URL + "/" + env.GITHUB_REPOSITORY'
      - uses: actions/download-artifact@v8
        with:
          path: target/dist
          pattern: "*-*"
      - name: Release the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          GITHUB_ACTION_PATH=. sh action/step.sh source >target/source.txt
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." \
            target/source.txt target/dist/*/accord-*
          mkdir target/wheels && cp target/dist/*/*.whl target/wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/wheels
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Publish to npm, the launcher last
        run: |
          for package in ./target/dist/*/cargo-accord-{linux,darwin,win32}-*.tgz; do
            [ ! -f "$package" ] || npm publish --access public "$package"
          done
          npm publish --access public ./target/dist/x86_64-unknown-linux-gnu/cargo-accord-cli-*.tgz
      - uses: rust-lang/crates-io-auth-action@v1
        id: crates
      - name: Publish the crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.crates.outputs.token }}
        run: cargo publish --locked --workspace --exclude xtask
