// Failed checks that no change to the files can mend, and that are therefore not worth a repair round.
import type { Check } from '../../forge/forge.ts';

/** The whole of a name or of one of its parts, so that `test (label)` and `title-parser tests` are not taken for one. */
function named(words: string): RegExp {
  const filler =
    '(?:check|checks|checker|lint|linter|validate|validation|verify|enforce|require|required|ensure|bot|assistant|status|action)';
  return new RegExp(`^(?:${filler} )*(?:${words})(?: ${filler})*$`);
}

const PR = '(?:pr|pull request)';

interface Concern {
  name: RegExp;
  /** What such a check prints, under whatever name. */
  says?: RegExp;
  verdict: string;
}

const ABOUT_THE_PULL: Concern[] = [
  {
    name: named('dco(?: \\d)?|(?:dco |commit )?(?:sign ?offs?|signed off(?: by)?)|developer certificate of origin'),
    says: /sign-off is missing|incorrectly signed off|(?:missing|no|lacks) (?:a |DCO )?["'`]?Signed-off-by/i,
    verdict: 'is about sign-off. Give git your name and address, set signOff: true, and run with --restart',
  },
  {
    name: named('(?:\\w+ )?(?:cla|easycla|claassistant|eca)(?: signed)?|contributor licen[cs]e agreement'),
    says: /Contributor Licen[cs]e Agreement|sign (?:the|our) CLA\b/i,
    verdict: "is about a contributor agreement. Sign it for the commits' author, and run again",
  },
  {
    name: named(
      `(?:semantic |conventional )?(?:${PR} )?(?:title|description|body)|(?:semantic|conventional) ${PR}s?|${PR} (?:name|template|checklist)`,
    ),
    says: /(?:found in|invalid) (?:pull request|PR) title|(?:pull request|PR) title (?:.{0,200} )?(?:does not|doesn't|must|should) /i,
    verdict: "is about the pull request's title or text. Edit that and run again; pullTitle sets the title's form",
  },
  {
    name: named(
      'commit ?lint|gitlint|(?:conventional|semantic|signed) commits?|commit (?:messages?|signatures?)|branch (?:name|naming)',
    ),
    verdict: 'is about the commits or the branch, and not their files. See pullTitle, and commit.gpgsign in git',
  },
  {
    name: named(
      `(?:${PR} |semver |release )?(?:labels?|milestones?|assignees?)|linked issues?|wip|work in progress|do not merge|task list(?: completed)?`,
    ),
    says: /Label error\. Requires|(?:pull request|PR) (?:must have|needs|is missing|requires) (?:.{0,40} )?label/i,
    verdict: "is about the pull request's labels or state. Set what it asks for, and run again",
  },
  {
    name: named(
      `(?:${PR} |minimum )?(?:approvals?|approved|reviewers)|code ?owners? (?:approval|review)|(?:required? reviews?|reviews? required)|pullapprove|policy bot|tide`,
    ),
    says: /(?:needs|requires|awaiting|waiting for) (?:at least )?(?:an?|\d+) (?:more )?approv/i,
    verdict: 'waits for a person. Give the approval, and run again',
  },
];

const INFRASTRUCTURE: RegExp[] = [
  /runner.* (?:lost communication|has received a shutdown signal)|job was not (?:acquired|started)|hosted runner encountered an error/i,
  /^(?:##\[error\]|\S+: )?(?:.*System\.IO\.IOException: )?No space left on device|You are running out of disk space/im,
  /Resource not accessible by integration|API rate limit exceeded|toomanyrequests|Artifact storage quota/i,
  /Input required and not supplied|Failed to download action|Unable to resolve action|Failed to resolve action download/i,
  /Authorization required to deploy|Git author .{0,100}must have access|No GitHub account was found matching/i,
  /npm (?:ERR!|error) code (?:E5\d\d|E429|ECONNRESET|ETIMEDOUT|EAI_AGAIN)|Temporary failure resolving '|fatal: unable to access 'https/,
];

const BY_CONCLUSION: Record<string, string> = {
  action_required: 'asks a person to act. Do what it says, and run again',
  startup_failure: 'could not start. Mend its workflow, and run again',
  stale: 'never finished. Start it again on the forge, and run again',
};

const FAILED_TEST = /\bAssertionError\b|^[ \t]*(?:--- )?FAIL(?:ED)?\b|^not ok /m;
/** A log ends where it failed. Further up, a test that passed may have printed anything. */
const LAST_LINES = 15;
const FIRST_LINES = 5;

/** Why no edit can mend it and what a person can do, as words to follow "It". */
export function beyondEdits({ name, detail = '' }: Pick<Check, 'name' | 'detail'>, output: string): string | undefined {
  if (Object.hasOwn(BY_CONCLUSION, detail)) return BY_CONCLUSION[detail];
  const parts = partsOf(name);
  const byName = ABOUT_THE_PULL.find((kind) => parts.some((part) => kind.name.test(part)));
  if (byName) return byName.verdict;
  if (FAILED_TEST.test(output)) return undefined;
  const lines = output.trim().split('\n');
  const telling = [...lines.slice(0, FIRST_LINES), ...lines.slice(-LAST_LINES)].join('\n');
  const byOutput = ABOUT_THE_PULL.find(({ says }) => says?.test(telling));
  if (byOutput) return byOutput.verdict;
  return INFRASTRUCTURE.some((pattern) => pattern.test(telling))
    ? "failed in the CI's own machinery. Start it again on the forge, and run again"
    : undefined;
}

/** `license/cla` and `Lint PR / validate-title (pull_request)` have two parts each. One about tests has none. */
function partsOf(name: string): string[] {
  if (/\b(?:tests?|specs?|e2e|build)\b/i.test(name.replaceAll('_', ' ').split(' / ').at(-1) ?? '')) return [];
  const plain = name.toLowerCase().replace(/\(.*?\)/g, '');
  return plain.split(/[/:]/).map((part) => part.replace(/[^a-z\d]+/g, ' ').trim());
}
