// The script that demo/agent.mjs plays for bench/jobs.ts. No model is called: a turn is a pause and one new file.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const round = Number(process.env.AUTORESEARCH_ROUND);
const pause = Number(fs.readFileSync(`${process.env.HOME}/pause`, 'utf8'));
const file = `lib/${round % 4 === 0 ? 'gain' : 'loss'}-${round}`;

export const optimizer = { [round]: () => sleep(pause, { say: `Add ${file}.`, write: { [file]: '' } }) };
