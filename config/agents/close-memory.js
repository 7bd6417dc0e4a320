// Runs inside Claude Code, before it reads its token. From here on, no other process can read its memory or trace it.
if (!Bun.ant.setDumpable(false)) throw new Error('Claude Code could not close its memory to its commands.');
// Its commands may run a Bun of their own.
delete process.env.BUN_OPTIONS;
