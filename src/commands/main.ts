#!/usr/bin/env node
import { runProgram } from './program.ts';

// A closed pipe or terminal must not end a run half-way.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.exitCode = await runProgram(process.argv.slice(2));
