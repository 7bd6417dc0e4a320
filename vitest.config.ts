import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/support/gitea-server.ts'],
    // Whole runs mostly wait for other processes, so more workers than cores pays off.
    maxWorkers: 5,
    // Loading the source anew for each file is slow. No test mocks a module.
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
