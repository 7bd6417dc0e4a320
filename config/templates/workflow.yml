# Adding the label `autoresearch` to an issue starts a run, if whoever adds it has write access.
# Their comment or review resumes a run that waits for them.
name: autoresearch

on:
  issues:
    types: [labeled]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]

permissions: {}

jobs:
  # Names the issue, which an event on a pull request does not. It checks nothing out, and has no secrets.
  find:
    if: >-
      github.event.sender.type != 'Bot' && !startsWith(github.event.comment.body, '<!-- autoresearch:') && (
        github.event.label.name == 'autoresearch' ||
        contains(github.event.issue.labels.*.name, 'autoresearch:needs-human') && github.event.comment ||
        contains(github.event.issue.labels.*.name, 'autoresearch:running') && github.event.comment ||
        github.event.issue.pull_request && github.event.issue.state == 'open' ||
        startsWith(github.event.pull_request.head.ref, 'autoresearch') &&
          github.event.pull_request.head.repo.full_name == github.repository
      )
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: read
    outputs:
      issue: ${{ steps.find.outputs.issue }}
    steps:
      - id: find
        env:
          TOKEN: ${{ github.token }}
        shell: node {0}
        run: |
          const fs = require('node:fs');
          const { GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_EVENT_PATH, GITHUB_OUTPUT, TOKEN } = process.env;
          async function get(path) {
            const headers = { authorization: `Bearer ${TOKEN}` };
            const answer = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/${path}`, { headers });
            if (!answer.ok) throw new Error(`GitHub answered ${answer.status} for ${path}. Re-run this job.`);
            return answer.json();
          }
          async function find({ label, sender, issue, pull_request }) {
            if (label) return issue.number;
            const { permission } = await get(`collaborators/${sender.login}/permission`);
            if (permission !== 'write' && permission !== 'admin') return '';
            if (issue && !issue.pull_request) return issue.number;
            const { head, base } = await get(`pulls/${(issue ?? pull_request).number}`);
            if (head.repo?.full_name !== base.repo.full_name) return '';
            return /^autoresearch[/-]issue-(\d+)$/.exec(head.ref)?.[1] ?? '';
          }
          find(JSON.parse(fs.readFileSync(GITHUB_EVENT_PATH))).then((issue) =>
            fs.appendFileSync(GITHUB_OUTPUT, `issue=${issue}\n`),
          );

  run:
    needs: find
    if: needs.find.outputs.issue != ''
    runs-on: ubuntu-latest
    # Above budget.time and the waits for checks, so that a long run ends with a hand-off and is not cut off.
    timeout-minutes: 360
    # On the job, behind its `if`, so that another label or a stranger's comment cannot displace a run that is waiting.
    concurrency:
      group: autoresearch-issue-${{ needs.find.outputs.issue }}
      cancel-in-progress: false
    permissions:
      contents: write
      issues: write
      pull-requests: write
      # To run a failed job again.
      actions: write
      checks: read
      statuses: read
    steps:
      - uses: actions/checkout@v7
        with:
          # On a review, the default would be the pull request's files and settings.
          ref: ${{ github.event.repository.default_branch }}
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
