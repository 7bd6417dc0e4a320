import { roleOf } from './accounts.ts';
import { failure, notFound, ok, page } from './replies.ts';

const records = new WeakMap();

/** How often each commit was polled, and each run that was listed, by id. */
function recordOf(github) {
  if (!records.has(github)) records.set(github, { polls: {}, ids: [], runs: {}, attempts: {} });
  return records.get(github);
}

/** As the latest poll saw them, or with `ahead` as the next one will. */
function checksOn(github, commit, ahead = 0) {
  const poll = Math.max(0, (recordOf(github).polls[commit] ?? -1) + ahead);
  return { runs: [], statuses: [], held: [], workflows: [], ...github.checks(commit, poll, attemptOn(github, commit)) };
}

const attemptOn = (github, commit) => recordOf(github).attempts[commit] ?? 1;

function idOf(github, key) {
  const { ids } = recordOf(github);
  return ids.indexOf(key) + 1 || ids.push(key);
}

export function requiredChecksPass(github, commit) {
  return github.requiredChecks.every((required) => {
    const { runs, statuses } = checksOn(github, commit);
    const results = [
      runs.findLast(({ name }) => name === required)?.conclusion,
      statuses.findLast(({ context }) => context === required)?.state,
    ].filter((result) => result !== undefined);
    return results.length > 0 && results.every((result) => ['success', 'neutral', 'skipped'].includes(result));
  });
}

export function serveLog(github, url, outgoing) {
  outgoing.writeHead(200, { 'content-type': 'text/plain' }).end(recordOf(github).runs[url.pathname.split('/')[2]].log);
}

export const checkRoutes = {
  'checks/list-for-ref': (github, request) => {
    const commit = request.params.ref;
    const record = recordOf(github);
    if (Number(request.query.page ?? 1) === 1) record.polls[commit] = (record.polls[commit] ?? -1) + 1;
    const runs = checksOn(github, commit).runs.map((run, index) => {
      const id = idOf(github, `${commit} ${index} ${run.name}`);
      record.runs[id] = run;
      return {
        id,
        name: run.name,
        head_sha: commit,
        status: run.conclusion ? 'completed' : 'in_progress',
        conclusion: run.conclusion ?? null,
        app: { slug: run.app ?? 'github-actions', owner: { login: 'github' } },
        check_suite: { id: run.suite ?? 1 },
        output: { summary: run.summary ?? null, annotations_count: run.annotations?.length ?? 0 },
      };
    });
    return page(github, request, runs, (found) => ({ total_count: runs.length, check_runs: found }));
  },

  'repos/get-combined-status-for-ref': (github, request) => {
    const statuses = checksOn(github, request.params.ref).statuses.map((status, index) => ({
      id: index + 1,
      ...status,
    }));
    const states = statuses.map(({ state }) => state);
    const isRed = states.includes('failure') || states.includes('error');
    const state = isRed ? 'failure' : states.length === 0 || states.includes('pending') ? 'pending' : 'success';
    return page(github, request, statuses, (found) => ({ state, total_count: statuses.length, statuses: found }));
  },

  // A poll lists these before the check runs, so they are of the poll that is about to be counted.
  'actions/list-workflow-runs-for-repo': (github, request) => {
    const { held, workflows } = checksOn(github, request.query.head_sha, 1);
    const all = [...workflows, ...held.map((name) => ({ name, status: 'completed', conclusion: 'action_required' }))];
    const runs = all.map(({ suite, event = 'pull_request', ...run }, index) => ({
      ...run,
      id: idOf(github, `${request.query.head_sha} run ${index}`),
      run_attempt: attemptOn(github, request.query.head_sha),
      event,
      workflow_id: idOf(github, run.name),
      check_suite_id: suite ?? 1000 + index,
    }));
    return page(github, request, runs, (found) => ({ total_count: runs.length, workflow_runs: found }));
  },

  'actions/re-run-workflow-failed-jobs': (github, { params }) => {
    const [commit] = recordOf(github).ids[params.run_id - 1].split(' ');
    recordOf(github).attempts[commit] = attemptOn(github, commit) + 1;
    return ok({}, 201);
  },

  'actions/list-repo-workflows': (github, request) => {
    const workflows = github.disabledWorkflows.map((path) => ({ path, state: 'disabled_manually' }));
    return page(github, request, workflows, (found) => ({ total_count: workflows.length, workflows: found }));
  },

  'actions/get-github-actions-permissions-repository': (github, { login }) =>
    roleOf(github, login) === 'admin'
      ? ok({ enabled: github.actionsEnabled })
      : failure(403, 'Must have admin rights.'),

  'checks/list-annotations': (github, request) => {
    const run = recordOf(github).runs[request.params.check_run_id];
    return run ? page(github, request, run.annotations ?? []) : notFound;
  },

  'actions/download-job-logs-for-workflow-run': (github, { params }) =>
    recordOf(github).runs[params.job_id]?.log
      ? { ...ok(undefined, 302), headers: { location: `${github.url}/logs/${params.job_id}` } }
      : notFound,
};
