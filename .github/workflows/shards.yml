# Splits `orbi calibrate` or `orbi run` over a matrix of jobs and merges their results. See docs/studies.md.
name: orbi in shards

on:
  workflow_call:
    inputs:
      command:
        description: Either calibrate or run.
        type: string
        default: calibrate
      tasks:
        description: The names of the tasks, separated by spaces. By default, all.
        type: string
        default: ""
      args:
        description: More arguments of the command, such as "--harness plain reviewed -k 3".
        type: string
        default: ""
      shards:
        description: How many jobs. By default, one for each setup, and for every ten tasks of it.
        type: number
        default: 0
      max-parallel:
        description: How many of those jobs run at once.
        type: number
        default: 256
      prepare:
        description: A bash script that installs toolchains and agents in each of those jobs.
        type: string
        default: ""
      compare:
        description: The arguments of an orbi compare to make after the merge, such as "plain reviewed".
        type: string
        default: ""
      publish:
        description: Whether the results go to the branch orbi-results. The caller must grant write access to contents.
        type: boolean
        default: false
      runs-on:
        description: The label of the runners.
        type: string
        default: ubuntu-latest
      environment:
        description: The environment of the jobs that run the command, such as one that holds the keys.
        type: string
        default: ""
      binary:
        description: The absolute path of an orbi binary on the runners, to use as it is.
        type: string
        default: ""
    secrets:
      ANTHROPIC_API_KEY: {description: The key of the provider anthropic., required: false}
      DEEPSEEK_API_KEY: {description: The key of the provider deepseek., required: false}
      OPENAI_API_KEY: {description: The key of the provider openai., required: false}
      MODEL_API_KEY: {description: The key of a provider whose key_env is MODEL_API_KEY., required: false}
    outputs:
      decision:
        description: With the input compare, one of adopt, cheaper, reject and undecided.
        value: ${{ jobs.merge.outputs.decision }}

jobs:
  plan:
    runs-on: ${{ inputs.runs-on }}
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      shards: ${{ steps.plan.outputs.shards }}
      # Keeps apart the artifacts of two calls in one workflow.
      name: ${{ steps.name.outputs.name }}
    steps:
      - id: name
        run: |
          [[ $COMMAND == calibrate || $COMMAND == run ]] || { echo "::error::The input command is neither calibrate nor run." && exit 2; }
          echo "name=orbi-$COMMAND-$(git hash-object --stdin <<<"$INPUTS" | cut -c -8)" >>"$GITHUB_OUTPUT"
        shell: bash
        env:
          COMMAND: ${{ inputs.command }}
          INPUTS: ${{ toJSON(inputs) }}
      # The action of this very commit, so that pinning the workflow pins orbi.
      - &check-out-orbi
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: orbi
          persist-credentials: false
      # orbi fetches and pushes with these credentials. No setup, check or agent can see them.
      - &check-out-project
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          persist-credentials: true
      - id: plan
        uses: ./orbi
        with:
          command: plan
          args: ${{ inputs.tasks }} ${{ inputs.shards > 0 && format('--shards {0}', inputs.shards) || '' }}
          working-directory: project
          binary: ${{ inputs.binary }}

  shard:
    needs: plan
    runs-on: ${{ inputs.runs-on }}
    environment: ${{ inputs.environment }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      max-parallel: ${{ inputs.max-parallel }}
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - *check-out-orbi
      - *check-out-project
      - if: inputs.prepare != ''
        run: bash -eo pipefail -c "$PREPARE"
        working-directory: project
        env:
          PREPARE: ${{ inputs.prepare }}
      # A job that is run again goes on from the runs that it has paid for.
      - if: github.run_attempt != '1'
        continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ needs.plan.outputs.name }}-shard-${{ matrix.index }}
          path: ${{ runner.temp }}/results
      - uses: ./orbi
        with:
          command: ${{ inputs.command }}
          args: ${{ inputs.tasks }} --shard ${{ matrix.shard }} --results "${{ runner.temp }}/results" ${{ inputs.args }}
          working-directory: project
          binary: ${{ inputs.binary }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          MODEL_API_KEY: ${{ secrets.MODEL_API_KEY }}
      - if: always()
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ needs.plan.outputs.name }}-shard-${{ matrix.index }}
          path: ${{ runner.temp }}/results
          overwrite: true

  # It has the caller's permissions: asking for write access here would shut out callers that do not publish.
  merge:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ${{ inputs.runs-on }}
    outputs:
      decision: ${{ steps.compare.outputs.decision }}
    steps:
      - *check-out-orbi
      - *check-out-project
      - run: mkdir -p "$RUNNER_TEMP/results"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: ${{ needs.plan.outputs.name }}-shard-*
          path: ${{ runner.temp }}/results
      # Any decision is a result, and fails nothing.
      - id: compare
        if: inputs.compare != ''
        continue-on-error: true
        uses: ./orbi
        with:
          command: compare
          args: ${{ inputs.compare }} --results "${{ runner.temp }}/results"
          working-directory: project
          binary: ${{ inputs.binary }}
      - uses: ./orbi
        with:
          command: report
          args: >-
            --results "${{ runner.temp }}/results" --shards ${{ needs.plan.outputs.shards }}
            --html ../report/report.html --csv ../report/report.csv --junit ../report/calibration.xml
          working-directory: project
          binary: ${{ inputs.binary }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ needs.plan.outputs.name }}-report
          path: report
          overwrite: true
      # Even an incomplete study has been paid for.
      - if: ${{ !cancelled() && inputs.publish }}
        uses: ./orbi
        with:
          command: publish
          args: --results "${{ runner.temp }}/results"
          working-directory: project
          binary: ${{ inputs.binary }}
      - if: inputs.compare != '' && steps.compare.outputs.decision == ''
        run: echo "::error::orbi compare came to no decision. Its step says why." && exit 1
