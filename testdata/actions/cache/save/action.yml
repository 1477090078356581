name: Save
description: Stands in for actions/cache/save. Unlike it, fails on a key that is taken.
inputs:
  path: {description: One file or folder., required: true}
  key: {description: The key., required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TARGET: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        set -o noclobber
        tar -c -C "$(dirname "$TARGET")" "$(basename "$TARGET")" >"$CACHE_STORE/$KEY"
