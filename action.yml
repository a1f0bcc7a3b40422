name: Verdict
description: Runs your suite on a pull request, answers SAFE, UNSAFE or UNPROVEN, and marks the changed code that no test runs or checks.
branding: { icon: check-circle, color: green }

inputs:
  base:
    description: The branch or commit to compare with. By default, the base of the pull request or merge group, or the commit before a push.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha || github.event.before }}
  folder:
    description: Any folder of the repository, if it is not checked out at the root of the workspace.
    default: .
  test-command:
    description: The command that runs the whole suite, if it is neither detected nor in verdict.json.
    default: ''
  mutate:
    description: With `true`, also checks that the tests fail on mutants, which are small deliberate edits of the changed code.
    default: 'false'
  fail-on:
    description: The verdict from which the step fails, `unproven` or `unsafe`.
    default: unproven
  shard:
    description: Tests one share of the mutants, such as `2/4`, and leaves the verdict to a job with `merge-shards`.
    default: ''
  merge-shards:
    description: With `true`, runs no test, and gives the verdict of the shards of this workflow run.
    default: 'false'
  artifact-name:
    description: The name of the artifact with the reports. Each use of the action in one run needs its own, which shards share with their merge.
    default: verdict

outputs:
  verdict:
    description: SAFE, UNSAFE or UNPROVEN. Empty for a shard.
    value: ${{ steps.verify.outputs.verdict }}
  report-dir:
    description: The folder with verdict-report.html, .json, .md and .sarif.
    value: ${{ steps.verify.outputs.report-dir }}

runs:
  using: composite
  steps:
    - name: Build Verdict
      shell: bash
      run: test -f "$GITHUB_ACTION_PATH/dist/server/cli.cjs" || node "$GITHUB_ACTION_PATH/scripts/build.mjs"

    - name: Download the reports of the shards
      if: inputs.merge-shards == 'true'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.artifact-name }}-shard-*
        path: ${{ runner.temp }}/${{ inputs.artifact-name }}-shards

    - name: Verify the change
      id: verify
      shell: bash
      # Inputs are passed as variables, so that the shell never reads them as code.
      env:
        VERDICT_ACTION_BASE: ${{ inputs.base }}
        VERDICT_ACTION_FOLDER: ${{ inputs.folder }}
        VERDICT_ACTION_TEST_COMMAND: ${{ inputs.test-command }}
        VERDICT_ACTION_MUTATE: ${{ inputs.mutate }}
        VERDICT_ACTION_FAIL_ON: ${{ inputs.fail-on }}
        VERDICT_ACTION_SHARD: ${{ inputs.shard }}
        VERDICT_ACTION_MERGE_SHARDS: ${{ inputs.merge-shards }}
        VERDICT_ACTION_ARTIFACT_NAME: ${{ inputs.artifact-name }}
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action.sh"

    - name: Upload the reports
      if: ${{ !cancelled() && steps.verify.outputs.artifact }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.verify.outputs.artifact }}
        path: ${{ steps.verify.outputs.report-dir }}
        # A job that is run again replaces its report.
        overwrite: true
