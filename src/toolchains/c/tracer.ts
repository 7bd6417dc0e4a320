import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';

const MOST_BRANCHES = 65_536;

/** At the file's end, since macros at its start may decide what its headers declare. C cannot tell which test runs. */
const runtime = (name: string, dir: string): string => `
#ifndef ${name}_defined
#define ${name}_defined
#include <errno.h>
#include <stdio.h>
static int ${name}(int branch) {
  static int mutant = -1;
  static char noted[${MOST_BRANCHES}];
  int error = errno;
  FILE *file;
  if (mutant < 0) {
    file = fopen(${JSON.stringify(`${dir}/mutant`)}, "r");
    if (!file || fscanf(file, "%d", &mutant) != 1) mutant = 0;
    if (file) fclose(file);
  }
  if (branch && !mutant && !noted[branch % ${MOST_BRANCHES}] && (file = fopen(${JSON.stringify(`${dir}/reached`)}, "a"))) {
    noted[branch % ${MOST_BRANCHES}] = 1;
    fprintf(file, "%d \\n", branch);
    fclose(file);
  }
  errno = error;
  return mutant;
}
#endif
`;

export const cTracer: Tracer = {
  runtime: ({ name, dir, root }) => [
    insertion(
      0,
      `#ifndef ${name}_declared\n#define ${name}_declared\nstatic int ${name}(int) __attribute__((unused));\n#endif\n`,
    ),
    insertion(root.end, runtime(name, dir)),
  ],
  // C89 allows no statement before a declaration.
  before: (call, { parent, start }) =>
    parent?.kind === 'compound_statement' && parent.parts[0]?.start === start
      ? `int reached_${start} __attribute__((unused)) = ${call}; `
      : `${call}; `,
  around: (call) => [`(${call}, `, ')'],
  mayCopy: (definition) => definition.findAll(({ kind }) => kind === 'labeled_statement').length === 0,
};
