import mustache from 'mustache';

/** Mustache renders a missing value as nothing. A section that is to be left out must be given false, '' or []. */
class StrictContext extends mustache.Context {
  override push(view: unknown): mustache.Context {
    return new StrictContext(view, this);
  }

  override lookup(name: string): unknown {
    const value: unknown = super.lookup(name);
    if (value === undefined || value === null) throw new Error(`A template was given no value for {{${name}}}.`);
    return value;
  }
}

/** Values go in as they are, and are never read as a template themselves. */
export function fillTemplate(template: string, values: object, partial?: (name: string) => string): string {
  return mustache.render(template, new StrictContext(values), partial, { escape: String });
}
