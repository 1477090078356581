# Someone pushes a tag such as 0.1.0. The action's own tag, v0.1.0, goes on a commit after it that adds the checksums.
name: Release

on:
  push:
    tags: ["[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency: release

env:
  GH_REPO: ${{ github.repository }}
  VERSION: ${{ github.ref_name }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: |
          rustup target add "$TARGET"
          pipx install maturin==1.17.3
          .github/scripts/package "$VERSION" "$TARGET" "$RUNNER_TEMP/dist"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: ${{ runner.temp }}/dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
          path: ${{ runner.temp }}/dist
      - run: |
          dist=$RUNNER_TEMP/dist
          (cd "$dist" && sha256sum orbi-* >SHA256SUMS)
          .github/scripts/record-release "$VERSION" "$GITHUB_SERVER_URL/$GH_REPO/releases/download/v$VERSION" \
            "$dist"/orbi-Linux-* "$dist"/orbi-macOS-*
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          git commit --all --message "Record the binaries of $VERSION"
          release=$(git rev-parse HEAD)

          gh auth setup-git
          git push origin "$release:refs/tags/v$VERSION"
          gh release create "v$VERSION" --verify-tag --generate-notes "$dist"/*
          git push origin "+$release:refs/tags/v${VERSION%%.*}"
          git fetch origin main
          git switch --detach FETCH_HEAD
          git merge --no-edit "$release"
          git push origin HEAD:main
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    needs: publish
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
          path: dist
      - run: pipx run uv==0.12.21 publish --trusted-publishing always dist/*.whl
