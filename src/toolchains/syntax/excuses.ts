// The parts from which each language says what no sensible test checks.

/** The name of an error that was just caught or received. */
export const AN_ERROR: string = /(?:e|ex|exc|err|error|exception|[a-z]\w*Err(?:or)?)/.source;

/** What code says where it cannot be reached. */
export const UNREACHABLE: string = /.*(?:[Uu]nreachable|[Ii]mpossible|(?:not|never) happen|(?:not|never) be reached).*/
  .source;

export function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`\\n(?:${patterns.join('|')})$`);
}
