name: darn
description: Find a patch that makes the failing tests pass, and suggest it on the pull request.
branding:
  icon: hash
  color: blue

inputs:
  path:
    description: The project's folder or, with --cases in args, one source file.
    default: .
  test:
    description: The test command. It is detected by default.
    default: ""
  args:
    description: More arguments of darn fix, one on each line, such as --timeout=2m. No shell reads them.
    default: ""
  check:
    description: Fail the step unless the tests pass as they are. With false, it fails only if darn cannot run.
    default: "true"
  comment:
    description: Comment on the pull request. This needs permission to write to pull requests.
    default: "true"
  token:
    description: The token for the comment. Neither darn nor the tests get it.
    default: ${{ github.token }}
  binary:
    description: A darn to use. By default it is built from this action's source, with the runner's Go.
    default: ""

outputs:
  status:
    description: passing, fixed, doubtful, partial, unfixed, error or interrupted.
    value: ${{ steps.fix.outputs.status }}
  reports:
    description: The folder of darn.patch, darn.json, darn.md, darn.sarif, darn.xml and darn.html.
    value: ${{ steps.fix.outputs.reports }}

runs:
  using: composite
  steps:
    # Inputs reach the scripts as variables, so that none can become a command.
    - id: fix
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/fix.sh"'
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BINARY: ${{ inputs.binary }}
    - if: inputs.comment == 'true' && github.event.pull_request
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/comment.mjs"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TEST: ${{ inputs.test }}
        INPUT_ARGS: ${{ inputs.args }}
        MATRIX: ${{ toJSON(matrix) }}
        INPUT_TOKEN: ${{ inputs.token }}
        REPORTS: ${{ steps.fix.outputs.reports }}
    - if: steps.fix.outputs.status == 'error' || steps.fix.outputs.status == 'interrupted' || inputs.check == 'true' && steps.fix.outputs.status != 'passing'
      shell: bash
      run: |
        echo "::error::darn's status is $STATUS; see the job's summary"
        exit 1
      env:
        STATUS: ${{ steps.fix.outputs.status }}
