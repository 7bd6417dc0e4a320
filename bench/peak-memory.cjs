// Preloaded by bench/rounds.ts, to print the most memory that the process itself held, in MB.
process.on('exit', () => console.log(process.resourceUsage().maxRSS / 1024));
