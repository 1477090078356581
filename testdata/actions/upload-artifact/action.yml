name: Upload
description: Stands in for actions/upload-artifact. Each artifact is a folder in ARTIFACTS, without hidden files.
inputs:
  name: {description: The artifact's name., required: true}
  path: {description: One folder. There is no artifact if it is missing., required: true}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        SOURCE: ${{ inputs.path }}
      run: if [[ -d $SOURCE ]]; then mkdir -p "$ARTIFACTS/$NAME" && cp -R "$SOURCE"/* "$ARTIFACTS/$NAME"; fi
