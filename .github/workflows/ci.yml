name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y dbus gnome-keyring libsecret-tools man-db openssl tmux zsh
          sudo apt-get install -y --no-install-recommends dunst fonts-dejavu-core foot libnotify-bin sway
      - if: runner.os == 'macOS'
        run: brew install tmux
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --no-fail-fast -- --include-ignored
      - if: runner.os == 'Linux'
        run: python3 live/run.py

  widget:
    runs-on: macos-latest
    timeout-minutes: 30
    env:
      BURGEE_FEEDS: ${{ github.workspace }}/target/feeds
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --locked
      - run: node widgets/test/write-feeds.js target/debug/burgee "$BURGEE_FEEDS"
      - run: swift test --package-path widgets/macos
      - run: brew install xcodegen
      - working-directory: widgets/macos
        run: |
          xcodegen generate
          xcodebuild -project Burgee.xcodeproj -scheme Burgee -configuration Release -derivedDataPath build CODE_SIGN_IDENTITY=- build

  binary:
    if: github.ref_type == 'tag'
    strategy:
      matrix:
        include:
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup target add "$TARGET"
      - run: cargo build --locked --release --target "$TARGET"
      - run: |
          cp "target/$TARGET/release/burgee" .
          tar -czf "burgee-$TARGET.tar.gz" burgee LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: burgee-*.tar.gz

  release:
    needs: [test, widget, binary]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum burgee-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes burgee-*.tar.gz SHA256SUMS
