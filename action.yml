name: autoresearch
description: Takes a labelled issue to a merged pull request, and merges only what it has verified.
branding: { icon: git-merge, color: purple }

inputs:
  token:
    description: A personal token. With the default, GitHub holds the pull request's CI until a person approves it.
    default: ${{ github.token }}
  app-id:
    description: The id of a GitHub App to act as, in place of the token.
    default: ""
  app-private-key:
    description: That App's private key.
    default: ""
  label:
    description: The label that starts a run, and the prefix of the state labels.
    default: autoresearch
  issue:
    description: An issue to run without a label, on workflow_dispatch or schedule. Its author must have write access.
    default: ""
  merge:
    description: false stops at the open pull request.
    default: "true"
  sandbox:
    description: required or off; auto is the same as required. Without the sandbox, agents and tests can read the job's secrets.
    default: required

outputs:
  outcome:
    description: merged, pr_open, needs_human, dismissed, aborted, interrupted, refused or ignored.
    value: ${{ steps.machine.outcome == 'skipped' && 'ignored' || steps.run.outputs.outcome }}
  issue:
    description: The number of the issue that was run.
    value: ${{ steps.run.outputs.issue }}
  rounds:
    description: How many rounds this job played.
    value: ${{ steps.run.outputs.rounds }}
  score:
    description: The last round's score.
    value: ${{ steps.run.outputs.score }}
  pull-request:
    description: The pull request's address.
    value: ${{ steps.run.outputs.pull-request }}
  merge-commit:
    description: The commit on the base branch.
    value: ${{ steps.run.outputs.merge-commit }}

runs:
  using: composite
  steps:
    # The condition only spares the install. The command makes its own checks.
    - name: Note the project's tools
      id: machine
      if: >-
        inputs.issue != '' || github.event.sender.type != 'Bot' && (
          github.event.action == 'labeled' && github.event.label.name == inputs.label ||
          github.event_name == 'pull_request_review' ||
          github.event_name == 'issue_comment' && !startsWith(github.event.comment.body, '<!-- autoresearch:')
        )
      shell: bash
      run: |
        echo "path=$PATH" >> "$GITHUB_OUTPUT"
        if ! printf 'v20.19\n%s\n' "$(node --version)" | sort --check=quiet --version-sort; then
          echo "needs-node=true" >> "$GITHUB_OUTPUT"
        fi

    - if: steps.machine.outputs.needs-node == 'true'
      uses: actions/setup-node@v7
      with:
        node-version: 24
        package-manager-cache: false

    - name: Install autoresearch
      id: install
      if: steps.machine.outcome == 'success'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/run.sh" --version
        echo "node=$(node --print process.execPath)" >> "$GITHUB_OUTPUT"

    # If this fails, the command refuses to start and says why on the issue.
    - name: Set up the sandbox
      if: steps.machine.outcome == 'success' && inputs.sandbox != 'off'
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/set-up-sandbox.sh"'

    # The earlier PATH keeps the project's Node for its gates, and exec lets a cancel reach the command.
    - name: Run the issue
      id: run
      if: steps.machine.outcome == 'success'
      shell: bash
      run: PATH=$PROJECT_PATH exec "$OWN_NODE" "$GITHUB_ACTION_PATH/dist/main.js" action
      env:
        PROJECT_PATH: ${{ steps.machine.outputs.path }}
        OWN_NODE: ${{ steps.install.outputs.node }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GITHUB_APP_ID: ${{ inputs.app-id }}
        GITHUB_APP_PRIVATE_KEY: ${{ inputs.app-private-key }}
        USES_DEFAULT_TOKEN: ${{ inputs.token == github.token && inputs.app-id == '' }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_MERGE: ${{ inputs.merge }}
        AUTORESEARCH_SANDBOX: ${{ inputs.sandbox || 'required' }}
        AUTORESEARCH_LOGS_DIR: ${{ runner.temp }}/autoresearch

    - name: Write the report
      if: always() && steps.run.outputs.issue != ''
      continue-on-error: true
      shell: bash
      run: '"$OWN_NODE" "$GITHUB_ACTION_PATH/dist/main.js" report'
      env:
        OWN_NODE: ${{ steps.install.outputs.node }}
        AUTORESEARCH_LOGS_DIR: ${{ runner.temp }}/autoresearch

    - name: Upload the archive
      if: always() && steps.run.outputs.issue != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: autoresearch-issue-${{ steps.run.outputs.issue }}-attempt-${{ github.run_attempt }}
        path: ${{ runner.temp }}/autoresearch
        if-no-files-found: ignore
