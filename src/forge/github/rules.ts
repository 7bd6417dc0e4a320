import { uniq } from 'es-toolkit';
import * as z from 'zod';
import type { Api } from '../api/api.ts';
import { optional } from '../api/errors.ts';
import { readRepository } from '../common/repository.ts';
import { listOf } from '../common/shapes.ts';
import type { Repository } from '../forge.ts';

// Rulesets and classic branch protection are separate systems, and both apply.

const named = listOf(z.object({ context: z.string() }).transform((check) => check.context));
const ruleShape = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_status_checks: named,
      required_approving_review_count: z.number().nullish(),
      allowed_merge_methods: z.array(z.string()).nullish(),
    })
    .nullish(),
});
const branchShape = z.object({
  name: z.string().optional(),
  commit: z.object({ sha: z.string() }).optional(),
  protected: z.boolean().optional(),
  protection: z
    .object({ required_status_checks: z.object({ contexts: listOf(z.string()), checks: named }).nullish() })
    .nullish(),
});
const classicShape = z.object({
  required_pull_request_reviews: z.object({ required_approving_review_count: z.number().nullish() }).nullish(),
});
type Protection = Pick<Repository, 'requiredChecks' | 'reviewRequired'> & { tip: string | undefined };

/** Each merge method with the repository's setting for it, in our order of preference. */
const METHODS = { squash: 'allow_squash_merge', merge: 'allow_merge_commit', rebase: 'allow_rebase_merge' };

async function readRules(api: Api, branch: string): Promise<z.infer<typeof ruleShape>[]> {
  return (await optional(api.list(api.rest.repos.getBranchRules, { branch }, ruleShape))) ?? [];
}

export async function readProtection(api: Api, branch: string): Promise<Protection> {
  const { getBranch, getBranchProtection } = api.rest.repos;
  const [seen, rules] = await Promise.all([
    optional(api.call(getBranch, { branch }, branchShape)),
    readRules(api, branch),
  ]);
  // Only an admin may see classic review rules. For anyone else they show when the merge is blocked.
  const classic = seen?.protected ? await optional(api.call(getBranchProtection, { branch }, classicShape), 403) : {};
  const { contexts = [], checks = [] } = seen?.protection?.required_status_checks ?? {};
  const parameters = rules.map((rule) => rule.parameters);
  return {
    // The server still answers to the old name of a renamed branch, and git does not.
    tip: seen && (seen.name ?? branch) === branch ? (seen.commit?.sha ?? branch) : undefined,
    requiredChecks: uniq([...contexts, ...checks, ...parameters.flatMap((rule) => rule?.required_status_checks ?? [])]),
    reviewRequired: [classic?.required_pull_request_reviews, ...parameters].some(
      (rule) => rule?.required_approving_review_count,
    ),
  };
}

/** Where there is a merge queue, it chooses the method. */
export async function readMergeRules(
  api: Api,
  branch: string,
): Promise<Pick<Repository, 'mergeMethods' | 'mergeQueue'>> {
  const [repository, rules] = await Promise.all([readRepository(api), readRules(api, branch)]);
  const has = (type: string): boolean => rules.some((rule) => rule.type === type);
  const mergeMethods = Object.entries(METHODS)
    .filter(([, setting]) => repository[setting] !== false)
    .map(([method]) => method)
    .filter((method) => rules.every((rule) => rule.parameters?.allowed_merge_methods?.includes(method) ?? true))
    .filter((method) => method !== 'merge' || !has('required_linear_history'));
  return { mergeMethods, mergeQueue: has('merge_queue') };
}

/** One under classic branch protection shows only in GraphQL. */
export async function hasQueue(api: Api, branch: string): Promise<boolean> {
  const query = `query ($owner: String!, $name: String!, $branch: String!) {
    repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) { id } }
  }`;
  const shape = z.object({ repository: z.object({ mergeQueue: z.unknown().optional() }).nullish() });
  const answer = await api.graphql(query, { owner: api.server.owner, name: api.server.name, branch }, shape);
  return Boolean(answer?.repository?.mergeQueue);
}
