name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y dbus fzf gnome-keyring jq libsecret-tools man-db openssl tmux zsh
          sudo apt-get install -y --no-install-recommends dunst fonts-dejavu-core foot libnotify-bin sway
          cargo install --locked starship@1.24.1
      - if: runner.os == 'macOS'
        run: brew install fzf jq starship tmux
      - run: npm install --silent --ignore-scripts --prefix target/handlebars handlebars@4.7.8
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --no-fail-fast -- --include-ignored
      - if: runner.os == 'Linux'
        run: |
          python3 live/run.py
          sudo apt-get install -y openssh-server fish ksh tcsh
          sudo env PATH="$PATH" python3 -B live/run.py --burgee target/debug/burgee machines

  widget:
    runs-on: macos-15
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

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup target add x86_64-unknown-linux-musl
      - run: cargo build --locked --release --target x86_64-unknown-linux-musl
      - run: .ci/smoke target/x86_64-unknown-linux-musl/release
      - run: .ci/package target/x86_64-unknown-linux-musl/release --git
