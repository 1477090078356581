name: orbi
description: Proves each grader in .orbi/ against known-bad and known-good revisions, and fails the job when one is wrong.
branding: {icon: check-circle, color: green}

inputs:
  command:
    description: The orbi command to run.
    default: check
  args:
    description: More arguments, separated by spaces or lines. Quotes group words; nothing is expanded.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  binary:
    description: The path of an orbi binary to use as it is.
    default: ""
  version:
    description: A release such as 0.1.0, or "source" to build. By default, the orbi that matches the action's source.
    default: ""
  cache:
    description: Whether trials and a built binary are kept in the Actions cache, "true" or "false".
    default: "true"
  token:
    description: Given to orbi as GITHUB_TOKEN. Setups and checks do not get it.
    default: ${{ github.token }}

outputs:
  ok:
    description: Whether everything held, "true" or "false".
    value: ${{ steps.orbi.outputs.ok }}
  conclusion:
    description: One of held, against, bad-usage and undecided.
    value: ${{ steps.orbi.outputs.conclusion }}
  tasks:
    description: The number of tasks judged.
    value: ${{ steps.orbi.outputs.tasks }}
  calibrated:
    description: The number of tasks that are calibrated.
    value: ${{ steps.orbi.outputs.calibrated }}
  problems:
    description: The number of problems, which block.
    value: ${{ steps.orbi.outputs.problems }}
  warnings:
    description: The number of warnings, which do not block.
    value: ${{ steps.orbi.outputs.warnings }}
  outcome:
    description: For the command score, one of pass, fail, error and unscored.
    value: ${{ steps.orbi.outputs.outcome }}
  runs:
    description: For the command run, the number of runs.
    value: ${{ steps.orbi.outputs.runs }}
  passes:
    description: For the command run, the number of runs that passed.
    value: ${{ steps.orbi.outputs.passes }}
  void:
    description: For the command run, the number of runs that say nothing about their harness.
    value: ${{ steps.orbi.outputs.void }}
  tokens:
    description: For the command run, the tokens of all runs, of every kind.
    value: ${{ steps.orbi.outputs.tokens }}
  cost:
    description: For the command run, the cost of all runs in US dollars; empty when a price is unknown.
    value: ${{ steps.orbi.outputs.cost }}
  results:
    description: For the command run, the folder that holds the records.
    value: ${{ steps.orbi.outputs.results }}
  matrix:
    description: For the command plan, the matrix of jobs as JSON.
    value: ${{ steps.orbi.outputs.matrix }}
  shards:
    description: For the command plan, the number of jobs.
    value: ${{ steps.orbi.outputs.shards }}
  decision:
    description: For the command compare, one of adopt, cheaper, reject and undecided.
    value: ${{ steps.orbi.outputs.decision }}
  state:
    description: For the command deliver, the state of each issue, such as merged or waiting; none when there was no issue.
    value: ${{ steps.orbi.outputs.state }}
  pull-request:
    description: For the command deliver, the numbers of the pull requests.
    value: ${{ steps.orbi.outputs.pull-request }}
  report:
    description: The path of a file with the whole result as JSON.
    value: ${{ steps.orbi.outputs.report }}

runs:
  using: composite
  steps:
    - name: Choose a binary
      id: binary
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/choose-binary"
      env:
        ACTION_BINARY: ${{ inputs.binary }}
        ACTION_VERSION: ${{ inputs.version }}

    - name: Name the cache
      id: cache
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/name-cache"
      env:
        ACTION_CACHE: ${{ inputs.cache }}
        ACTION_SCOPE: ${{ toJSON(matrix) }} ${{ inputs.working-directory }} ${{ inputs.command }} ${{ inputs.args }}

    - name: Restore the build
      id: built
      if: steps.binary.outputs.build-key != '' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Build
      if: steps.binary.outputs.build-key != '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/build"
      env:
        ACTION_BINARY: ${{ steps.binary.outputs.path }}

    # Saved before any of the repository's code runs.
    - name: Save the build
      if: steps.binary.outputs.build-key != '' && inputs.cache == 'true' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Restore trials
      if: inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.trials }}
        key: ${{ steps.cache.outputs.key }}
        restore-keys: |
          ${{ steps.cache.outputs.same-step }}
          ${{ steps.cache.outputs.same-platform }}

    - name: Allow user namespaces
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/allow-namespaces"

    - name: Run orbi
      id: orbi
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/run"
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_BINARY: ${{ steps.binary.outputs.path }}
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_ARGS: ${{ inputs.args }}
        GITHUB_TOKEN: ${{ inputs.token }}
        ORBI_CACHE_DIR: ${{ steps.cache.outputs.folder }}

    # Only trials: forks can read this cache, and a setup's layers can hold private packages.
    - name: Save trials
      if: always() && inputs.cache == 'true' && steps.cache.outputs.key != ''
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.trials }}
        key: ${{ steps.cache.outputs.key }}
