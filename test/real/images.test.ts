// That a turn with an image succeeds is in whole-runs.test.ts.
import { expect } from 'vitest';
import { LARGEST_IMAGE } from '../../src/agents/images.ts';
import { image } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld } from '../support/real.ts';

const test = testWith('bwrap');

for (const [agent, role, imageBlock] of [
  ['codex', 'implementer', /"type":"input_image"/g],
  ['claude', 'reviewer', /"type":"image"/g],
])
  test(`${agent}'s model gets each image with its name, up to the largest, and may refuse them at no blame`, async () => {
    const world = await createRealWorld();
    const error = { type: 'invalid_request_error', message: 'Could not process image' };
    world.model.fault = { status: 400, body: { type: 'error', error } };
    const [small, large] = [image('small.png'), image('large.png', Math.floor(Math.sqrt(LARGEST_IMAGE)) - 1)];
    const { failure, requests, transcript } = await world.turn(agent, role, undefined, {}, [small, large]);
    expect(failure).toMatchObject({ kind: 'images' });
    const [{ text }] = requests;
    expect(text.match(imageBlock)).toHaveLength(2);
    const parts = ['small.png', small.data.toString('base64'), 'large.png', 'Go on.'].map((part) => text.indexOf(part));
    expect(parts).not.toContain(-1);
    expect(parts).toEqual(parts.toSorted((a, b) => a - b));
    expect(transcript).not.toMatch(/\.png|iVBOR/);
  });
