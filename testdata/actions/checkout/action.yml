name: Checkout
description: Stands in for actions/checkout. Clones ORIGIN, or copies ACTION_SOURCE when given the input repository.
inputs:
  path: {description: The new folder., required: true}
  repository: {description: Any other value stands for orbi's own., default: caller}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        TARGET: ${{ inputs.path }}
        REPOSITORY: ${{ inputs.repository }}
      run: |
        if [[ $REPOSITORY == caller ]]; then
          git clone --quiet --depth=1 --no-tags "$ORIGIN" "$TARGET"
        else
          cp -R "$ACTION_SOURCE" "$TARGET"
        fi
