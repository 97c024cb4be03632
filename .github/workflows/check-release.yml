# Called by release.yml: tests the very programs that it has built, before any is published.
name: Check the release

on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string

jobs:
  check:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: artifacts-build-local-*
          path: target/archives
          merge-multiple: true
      - run: |
          name=burgee-$(uname -m)-unknown-linux-musl
          tar -xzf "target/archives/$name.tar.gz" -C target/archives
          .ci/smoke "target/archives/$name"
          .ci/package "target/archives/$name"
