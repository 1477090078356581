name: Restore
description: Stands in for actions/cache/restore. Each entry is a tar file in the folder CACHE_STORE, named by its key.
inputs:
  path: {description: One file or folder., required: true}
  key: {description: The exact key., required: true}
  restore-keys: {description: Prefixes to try in order., default: ""}
outputs:
  cache-hit:
    description: Whether the exact key was found.
    value: ${{ steps.restore.outputs.cache-hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
        PREFIXES: ${{ inputs.restore-keys }}
      run: |
        for prefix in "$KEY" $PREFIXES; do
          newest=$(ls -t "$CACHE_STORE" | grep -m 1 "^$prefix") || continue
          mkdir -p "$(dirname "$TARGET")"
          tar -xf "$CACHE_STORE/$newest" -C "$(dirname "$TARGET")"
          if [[ $newest == "$KEY" ]]; then echo cache-hit=true >>"$GITHUB_OUTPUT"; fi
          break
        done
