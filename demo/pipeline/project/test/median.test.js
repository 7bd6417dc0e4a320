import assert from 'node:assert/strict';
import test from 'node:test';
import { median } from '../lib/median.js';

test('an odd count gives the middle number', () => assert.equal(median([3, 1, 2]), 2));
test('an even count gives the mean of the middle two', () => assert.equal(median([4, 1, 3, 2]), 2.5));
