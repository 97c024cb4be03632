# Called by release.yml once the archives are built. Needs the secret NPM_TOKEN.
name: Publish to npm

on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 15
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
      - run: .ci/package target/archives/burgee-x86_64-unknown-linux-musl
      - name: Publish, the platforms first
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NODE_AUTH_TOKEN"
          for tarball in ./target/npm/burgee-{darwin,linux}-*.tgz ./target/npm/burgee-[0-9]*.tgz; do
            npm publish --access public "$tarball"
          done
