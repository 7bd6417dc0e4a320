# Runs each issue labelled ready on a runner of its own. Fill in OWNER/REPOSITORY and COMMIT, and set the secrets, as action.md says.
name: autoresearch backlog

on:
  workflow_dispatch:
  schedule:
    - cron: "17 2 * * *"

permissions: {}

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      issues: ${{ steps.plan.outputs.issues }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: project
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: OWNER/REPOSITORY
          ref: COMMIT
          path: autoresearch
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - id: plan
        run: |
          autoresearch/run.sh backlog --project project --label ready --dry-run --json > plan.json
          echo "issues=$(jq -c '[.order[] | select(.dependsOn == []) | .id][:20]' plan.json)" >> "$GITHUB_OUTPUT"
        env:
          GITHUB_TOKEN: ${{ github.token }}

  run:
    needs: plan
    if: needs.plan.outputs.issues != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      max-parallel: 3
      matrix:
        issue: ${{ fromJSON(needs.plan.outputs.issues) }}
    concurrency:
      group: autoresearch-issue-${{ matrix.issue }}
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: write
      checks: read
      statuses: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/REPOSITORY@COMMIT
        with:
          issue: ${{ matrix.issue }}
          token: ${{ secrets.AUTORESEARCH_TOKEN || github.token }}
          app-id: ${{ vars.AUTORESEARCH_APP_ID }}
          app-private-key: ${{ secrets.AUTORESEARCH_APP_PRIVATE_KEY }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
