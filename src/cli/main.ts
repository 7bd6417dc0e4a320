#!/usr/bin/env node
import { Command } from 'commander';
import { readBundled } from '../support/package.ts';

new Command('autoresearch').version(JSON.parse(readBundled('package.json')).version).parse();
