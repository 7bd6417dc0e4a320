// One experiment in full. It is shown only when the address names it.

import { partition } from 'es-toolkit';
import type { VNode } from 'preact';
import type { Experiment } from '../campaign/state.ts';
import { Files, isDiff, type Quoted } from './files.tsx';
import { Badge, shown } from './parts.tsx';

interface ExperimentProps {
  experiment: Experiment;
  address: string;
  /** That of the table which lists it. */
  listAddress: string;
  files: Quoted[];
}

export function ExperimentDetails({ experiment, address, listAddress, files }: ExperimentProps): VNode {
  const { iteration, status, agent, description, reason, commit } = experiment;
  const [diffs, others] = partition(files, ({ name }) => isDiff(name));
  return (
    <section id={address} class="part experiment" tabindex={-1}>
      <h3>
        Experiment {iteration} <Badge word={status} />{' '}
        <span class="remark">
          by {agent} · <a href={`#${listAddress}`}>All experiments</a>
        </span>
      </h3>
      <div>
        <p class="note">{shown(description)}</p>
        <h4>Why it was {status === 'keep' ? 'kept' : 'not kept'}</h4>
        <pre>{shown(reason)}</pre>
        <h4>Commit</h4>
        {status === 'keep' ? (
          <code class="command">git show {commit}</code>
        ) : (
          <p class="note">None. Only a kept experiment reaches your repository.</p>
        )}
        <Files files={diffs} open="change.diff" />
        {others.length > 0 && <h4>Output and transcripts</h4>}
        <Files files={others} />
      </div>
    </section>
  );
}
