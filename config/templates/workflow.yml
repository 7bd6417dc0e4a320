# Adding the label `autoresearch` to an issue starts a run, if whoever adds it has write access.
name: autoresearch

on:
  issues:
    types: [labeled]

permissions: {}

jobs:
  run:
    if: github.event.label.name == 'autoresearch'
    runs-on: ubuntu-latest
    # Above budget.time, so that a long run ends with a hand-off and is not cut off.
    timeout-minutes: 330
    # On the job, behind its `if`, so that another label cannot displace a run that is waiting.
    concurrency:
      group: autoresearch-issue-${{ github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: read
      checks: read
      statuses: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      # Set up here what the project's tests need, as your CI does: actions/setup-go, actions/setup-node and so on.

      - uses: OWNER/REPOSITORY@COMMIT
        with:
          token: ${{ secrets.AUTORESEARCH_TOKEN || github.token }}
          app-id: ${{ vars.AUTORESEARCH_APP_ID }}
          app-private-key: ${{ secrets.AUTORESEARCH_APP_PRIVATE_KEY }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
