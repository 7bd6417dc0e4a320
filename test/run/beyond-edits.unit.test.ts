import { expect, test } from 'vitest';
import { beyondEdits } from '../../src/run/ci/beyond-edits.ts';

test.each([
  ['DCO', '', /sign-off/],
  ['DCO / dco-check (pull_request)', '', /sign-off/],
  ['policy', 'Commit sha: 1a2b3c, Author: Pat; The sign-off is missing.', /sign-off/],
  ['license/cla', '', /agreement/],
  ['EasyCLA', '', /agreement/],
  ['cla/google', '', /agreement/],
  ['verification/cla-signed', '', /agreement/],
  ['Semantic Pull Request', '', /title/],
  ['Validate PR title', '', /title/],
  ['main', '##[error]No release type found in pull request title "Add half".', /title/],
  ['commitlint', '', /commits/],
  ['check-labels', '', /labels/],
  ['WIP', '', /labels/],
  ['gate', '##[error]Label error. Requires exactly 1 of: patch, minor', /labels/],
  ['code-review/pullapprove', '', /approval/],
  ['Require approvals', '', /approval/],
  ['test', '.github:1: The hosted runner lost communication with the server.', /machinery/],
  ['test', '.github:1: The job was not started because recent account payments have failed', /machinery/],
  ['build', 'npm error code E503\n##[error]Process completed with exit code 1.', /machinery/],
  ['comment', '##[error]Resource not accessible by integration', /machinery/],
  ['Vercel', 'Authorization required to deploy.', /machinery/],
])('%s %j is beyond an edit', (name, output, why) => expect(beyondEdits({ name }, output)).toMatch(why));

test.each([
  ['test (label)', 'expected 2, got 3'],
  ['title / unit tests', 'expected 2, got 3'],
  ['clang-tidy', 'a.c:1: warning'],
  ['declarations', 'a.ts:1: error'],
  ['lint', 'a.js:1: a label is unused'],
  ['Check changelog', 'Add an entry to CHANGELOG.md'],
  ['license-check', 'a.js has no license header'],
  ['reviewdog', 'a.js:1: unused variable'],
  ['codecov/patch', '50% of diff hit'],
  ['ci', "AssertionError: expected 'API rate limit exceeded'"],
  ['ci', `${'ok\n'.repeat(9)}API rate limit exceeded\n${'ok\n'.repeat(30)}a.ts:1: error`],
  ['ci', 'npm error code E404'],
])('%s %j is worth a round', (name, output) => expect(beyondEdits({ name }, output)).toBeUndefined());

test("the forge's own conclusion counts", () => {
  expect(beyondEdits({ name: 'scan', detail: 'action_required' }, 'See the page')).toMatch(/a person/);
  expect(beyondEdits({ name: 'test', detail: 'timed_out' }, 'still running')).toBeUndefined();
});
