import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/support/gitea-server.ts'],
    setupFiles: 'test/support/quick-git.ts',
    // Whole runs mostly wait for other processes, so more workers than cores pays off.
    maxWorkers: 4,
    // Loading the source anew for each file is slow. No test replaces a whole module.
    isolate: false,
    // Workers start processes more than they compute, so optimized code does not earn back its compiling.
    // They live long, so they compile simply and once. A roomy heap spares them most collections of garbage.
    execArgv: [
      ...['--no-opt', '--liftoff-only', '--single-threaded'],
      ...['--always-sparkplug', '--no-flush-bytecode', '--no-lazy-feedback-allocation'],
      ...['--min-semi-space-size=32', '--max-semi-space-size=32', '--initial-old-space-size=400'],
    ],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
