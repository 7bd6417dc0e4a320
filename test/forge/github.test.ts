import { describe, test } from 'vitest';
import { forgeContract } from './contract.ts';
import { onGitHub } from './fixtures.ts';
import { hostedContract } from './hosted-contract.ts';

describe.concurrent('GitHub', () => {
  forgeContract(test, onGitHub);
  hostedContract(test, onGitHub);
});
