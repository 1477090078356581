# What the action's scripts share. They keep to bash 3.2, which macOS ships.
# shellcheck shell=bash disable=SC2034

action=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
releases=$action/.github/releases.txt
platform=$RUNNER_OS-$RUNNER_ARCH
if [[ $RUNNER_OS == macOS ]]; then sha256sum=(shasum -a 256); else sha256sum=(sha256sum); fi

# annotate LEVEL MESSAGE. The escapes keep an input's text from starting a command of its own.
annotate() {
  local message=${2//%/%25}
  message=${message//$'\r'/%0D}
  echo "::$1 title=orbi::${message//$'\n'/%0A}"
}

fail() {
  annotate error "$1"
  exit 2
}

# output NAME VALUE
output() {
  [[ $2 != *$'\n'* ]] || fail "A path has a line break in it: $2"
  echo "$1=$2" >>"$GITHUB_OUTPUT"
}

sha256() {
  "${sha256sum[@]}" | cut -d ' ' -f 1
}

# Covers every file that a build could embed. A release changes only .github/, so recording one keeps the digest.
source_digest() (
  cd "$action" || exit
  find . \( -path ./.git -o -path ./.github -o -path ./target \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 "${sha256sum[@]}" | sha256
)
