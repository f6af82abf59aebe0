name: br
description: Run only the JVM tests that a change can affect, using what the default branch recorded.

inputs:
  run:
    description: What follows `br`, as in `mvn -B verify` or `--retry 1 ./gradlew test`.
    required: true
  working-directory:
    description: Where to run it.
    default: .
  key:
    description: Tells this job's indexes from those of other jobs. Set it in a matrix.
    default: ${{ github.job }}

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/step" find'

    - if: steps.find.outputs.build
      uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/br
        key: br-program-${{ steps.find.outputs.build }}

    - if: steps.find.outputs.build
      shell: bash
      run: '"$GITHUB_ACTION_PATH/step" install'

    # The base commit's indexes if there are any, else the newest.
    - id: restore
      uses: actions/cache/restore@v6
      with:
        path: .blastradius/index
        key: br-index-${{ inputs.key }}@${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          br-index-${{ inputs.key }}@${{ github.event.pull_request.base.sha || github.sha }}-
          br-index-${{ inputs.key }}@

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
      run: '"$GITHUB_ACTION_PATH/step" run'

    # Red builds too, so that failures are remembered. Never a pull request's code, whatever ref its event names.
    - if: >-
        !cancelled() && steps.restore.outcome == 'success' &&
        contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event_name) &&
        github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
      uses: actions/cache/save@v6
      with:
        path: .blastradius/index
        key: ${{ steps.restore.outputs.cache-primary-key }}
