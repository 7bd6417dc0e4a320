// For a project with a preview, we make the comparison ourselves: each page in a browser, on the base and on the change.
import fs from 'node:fs';
import path from 'node:path';
import { kebabCase } from 'es-toolkit';
import { describeDifferences } from '../../../comparison/samples.ts';
import { watchBothSides } from '../../../project/both-sides.ts';
import { type ComparedPage, Pages } from '../../../project/preview/pages.ts';
import { count } from '../../../support/text.ts';
import type { Result } from '../../result.ts';
import type { Verifier } from '../../verifier.ts';
import { A_DIFFERENCE, coverOf } from './doubt.ts';

const FOLDER = 'pages';

export const pages: Verifier = {
  name: 'Pages',
  async run(session, candidate) {
    const { workspace, settings } = session;
    if (!settings.preview.start) return {};
    const { base, commit, logDir } = candidate;
    await session.record({ type: 'waiting', what: `the pages of ${candidate.label} in a browser` });
    const watch = new Pages(settings.preview.pages, path.join(logDir, FOLDER));
    const sides = { base: { base, commit: base }, change: { base, commit } };
    await watchBothSides(workspace, sides, [watch], path.join(logDir, FOLDER));
    if (watch.failure) {
      const reasons = [`The preview no longer starts. ${watch.failure}`];
      return { outcome: 'gate_failed', summary: 'the preview no longer starts', reasons };
    }

    const compared = await watch.result();
    const pictures = compared.flatMap((page, index) => savePictures(page, index, logDir));
    const broken = compared.filter(({ faults }) => faults.length > 0);
    if (broken.length > 0) {
      const reasons = broken.flatMap(({ page, faults }) =>
        faults.map((fault) => `On the page ${page}, unlike on the base, ${fault}`),
      );
      const summary = `something broke on ${broken.length} of ${count(compared.length, 'page')}`;
      return { outcome: 'gate_failed', summary, reasons, pictures };
    }

    const loaded = compared.filter(({ failure }) => !failure);
    const differing = loaded.filter(({ text, looks }) => text.length + looks.length > 0);
    const found = differing.length > 0 ? `differences on ${differing.length} of` : 'the same as the old code on';
    return {
      summary: loaded.length > 0 ? `${found} ${count(loaded.length, 'page')}, at a desktop and a phone size` : '',
      basis: 'comparison',
      pictures,
      gaps: compared.flatMap(({ page, failure, hasVaried }) => {
        if (failure) return `The page ${page} loads on neither side: ${failure}.`;
        return hasVaried ? `Parts of the page ${page} varied from visit to visit, and were not compared.` : [];
      }),
      doubts: differing.map((page) => ({
        ...A_DIFFERENCE,
        text: describePage(page),
        detail: describeDifferences(page.text),
        covers: coverOf(workspace, candidate, page.page, [
          ...page.text,
          ...page.looks.flatMap(({ size, squares }) => squares.map((square) => `${size} ${square}`)),
        ]),
      })),
    };
  },
};

function describePage({ page, text, looks }: ComparedPage): string {
  const ways = [
    ...(text.length > 0 ? [`${count(text.length, 'line')} of its text`] : []),
    ...(looks.length > 0 ? [`its picture at the ${looks.map(({ size }) => size).join(' and the ')} size`] : []),
  ];
  return `The page ${page} differs from the base's in ${ways.join(', and in ')}.`;
}

function savePictures({ page, looks }: ComparedPage, index: number, logDir: string): Result['pictures'] {
  return looks.map(({ size, pictures }) => {
    const [before, after] = (['base', 'change'] as const).map((side) => {
      const file = path.posix.join(FOLDER, `${kebabCase(`${index + 1} ${page.slice(0, 60)} ${size} ${side}`)}.png`);
      if (pictures[side]) fs.writeFileSync(path.join(logDir, file), pictures[side]);
      return pictures[side] && file;
    });
    return { title: `The page ${page} at the ${size} size`, before, after };
  });
}
