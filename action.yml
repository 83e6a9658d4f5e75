name: accord
description: Refuses a change until the work matches what was asked for.

inputs:
  working-directory:
    description: The checkout to judge.
    default: .
  prove:
    description: Whether to run the tests and checks that the work cites.
    default: "true"
  fetch:
    description: Whether to fetch the branches and their history. Without it, check out with fetch-depth 0.
    default: "true"
  junit:
    description: A JUnit report of an earlier step, read instead of running proof.command.
    default: ""
  sha256:
    description: The checksum that the released archive must have. By default, the one in the release.
    default: ""

outputs:
  reports:
    description: A folder with accord.sarif, accord.xml, accord.html, accord.md and accord.json.
    value: ${{ steps.locate.outputs.reports }}

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_SHA256: ${{ inputs.sha256 }}
      run: sh "$GITHUB_ACTION_PATH/action/step.sh" locate

    - id: cached
      if: steps.locate.outputs.source != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.locate.outputs.root }}
        key: accord-${{ runner.os }}-${{ runner.arch }}-${{ steps.locate.outputs.source }}

    - if: steps.locate.outputs.source != ''
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/action/step.sh" install

    # Before the gate, so that it is kept after a refusal and no test has touched it.
    - if: steps.locate.outputs.source != '' && steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.locate.outputs.root }}
        key: accord-${{ runner.os }}-${{ runner.arch }}-${{ steps.locate.outputs.source }}

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: sh "$GITHUB_ACTION_PATH/action/step.sh" gate
