# Releases the version in Cargo.toml. The tag goes on a commit that holds the checksums of its own binaries.
name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

env:
  GH_REPO: ${{ github.repository }}

jobs:
  draft:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    outputs:
      version: ${{ steps.draft.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: draft
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          if gh release view "v$version"; then
            echo "::error::v$version exists. Raise the version in Cargo.toml, or delete the draft of a failed release."
            exit 1
          fi
          gh release create "v$version" --draft --generate-notes
          echo "version=$version" >>"$GITHUB_OUTPUT"
        env:
          GH_TOKEN: ${{ github.token }}

  build:
    needs: draft
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: write
    env:
      TARGET: ${{ matrix.target }}
      VERSION: ${{ needs.draft.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: |
          rustup target add "$TARGET"
          cargo build --release --locked --target "$TARGET"
          "target/$TARGET/release/orbi" demo
      - run: |
          cp "target/$TARGET/release/orbi" "orbi-$RUNNER_OS-$RUNNER_ARCH"
          gh release upload "v$VERSION" "orbi-$RUNNER_OS-$RUNNER_ARCH"
        env:
          GH_TOKEN: ${{ github.token }}

  publish:
    needs: [draft, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      VERSION: ${{ needs.draft.outputs.version }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: |
          gh release download "v$VERSION" --dir "$RUNNER_TEMP/binaries"
          .github/scripts/record-release "$VERSION" "$GITHUB_SERVER_URL/$GH_REPO/releases/download/v$VERSION" \
            "$RUNNER_TEMP"/binaries/orbi-*
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --all --message "Record the binaries of $VERSION"
          gh auth setup-git
          git push --atomic origin HEAD "HEAD:refs/tags/v$VERSION" "+HEAD:refs/tags/v${VERSION%%.*}"
          gh release edit "v$VERSION" --draft=false
        env:
          GH_TOKEN: ${{ github.token }}
