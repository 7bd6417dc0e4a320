// The scripts of a package.json, as far as they lead to its tests.
import { mapValues } from 'es-toolkit';
import picomatch from 'picomatch';
import { isChecker, isRunner, type Steps, stepsOf, trimSteps } from '../steps.ts';

export type Scripts = Record<string, string>;

const CALLS_SCRIPTS =
  /^(?:\w+=\S* )*(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|concurrently|start-server-and-test|node --run)\b/;

/** Whether this step runs the tests by way of a script. */
export function callsTests(step: string, scripts: Scripts, seen: string[] = []): boolean {
  return scriptsCalledBy(step, scripts).some((name) => !seen.includes(name) && runsTests(name, scripts, seen));
}

/** Whether the command cannot pass unless the script of this name has. */
export function alwaysCalls(command: string, name: string, scripts: Scripts, seen: string[] = []): boolean {
  const plain = stepsOf(command).filter((step) => /^(?:npm|pnpm|yarn|bun)(?: run)? [\w:-]+$/.test(step));
  return plain
    .flatMap((step) => scriptsCalledBy(step, scripts))
    .flatMap((called) => (/^(?:npm|yarn) /.test(command) ? [`pre${called}`, called, `post${called}`] : called))
    .filter((called) => scripts[called] && !seen.includes(called))
    .some((called) => called === name || alwaysCalls(scripts[called] ?? '', name, scripts, [...seen, called]));
}

export function trimScripts(scripts: Scripts, steps: Steps): Scripts {
  return mapValues(scripts, (text, name) => {
    const hooked = /^(pre|post)(.+)/.exec(name);
    const isHook = hooked && runsTests(hooked[2] ?? '', scripts);
    if (runsTests(name, scripts) && !(isHook && !isRunner(text)))
      return trimSteps(text, steps, (step) => callsTests(step, scripts));
    if (isChecker(name) || stepsOf(text).every(isChecker)) return 'true';
    if (!isHook) return text;
    return steps === 'bare' || hooked[1] === 'post' ? 'true' : `{ ${trimSteps(text, steps)}; } || true`;
  });
}

function runsTests(name: string, scripts: Scripts, seen: string[] = []): boolean {
  const steps = stepsOf(scripts[name] ?? '');
  return name === 'test' || steps.some((step) => isRunner(step) || callsTests(step, scripts, [...seen, name]));
}

export function scriptsCalledBy(step: string, scripts: Scripts): string[] {
  if (!CALLS_SCRIPTS.test(step)) return [];
  const words = step.split(/[\s"']+|npm:/).filter(Boolean);
  return Object.keys(scripts).filter((name) =>
    words.some((word) => word === name || (word.includes('*') && picomatch.isMatch(name, word))),
  );
}
