/** For /bin/sh. shell-quote is for an interactive bash, and leaves a backslash before each `!`. */
export const quoted = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;
