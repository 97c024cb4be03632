# Called by release.yml once the archives are built. npm trusts that workflow, so no token is stored.
name: Publish to npm

on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          pattern: artifacts-*
          path: target/archives
          merge-multiple: true
      - name: Pack
        run: |
          for archive in target/archives/burgee-*.tar.gz; do tar -xzf "$archive" -C target/archives; done
          .ci/npm/pack.js target/npm target/archives
      - name: Publish, the platforms first
        run: |
          for tarball in ./target/npm/*-burgee-{darwin,linux}-*.tgz ./target/npm/*-burgee-[0-9]*.tgz; do
            npm publish --access public "$tarball"
          done
