name: Download
description: Stands in for actions/download-artifact. Each artifact that matches becomes a folder in the path.
inputs:
  pattern: {description: A glob of names., required: true}
  path: {description: A folder that exists., required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PATTERN: ${{ inputs.pattern }}
        TARGET: ${{ inputs.path }}
      run: find "$ARTIFACTS" -maxdepth 1 -name "$PATTERN" -exec cp -R {} "$TARGET" \;
