import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';

const runtime = (name: string, dir: string): string => `
final class ${name} {
  private static final java.util.Map<String, Integer> HITS = new java.util.HashMap<>();
  private static final int MUTANT = read();
  private static int read() {
    try (java.util.Scanner file = new java.util.Scanner(new java.io.File(${JSON.stringify(`${dir}/mutant`)}), "UTF-8")) {
      return file.nextInt();
    } catch (java.io.IOException error) {
      return 0;
    }
  }
  static synchronized int note(int branch) {
    int hits = branch == 0 || MUTANT != 0 ? 0 : HITS.merge("" + branch, 1, Integer::sum);
    if (hits == 0 || (hits >= 1000 && hits % 256 != 0)) return MUTANT;
    String test = "";
    for (StackTraceElement frame : new Throwable().getStackTrace())
      if (frame.getClassName().matches("(?!org[.](junit|gradle|apache[.]maven)|worker[.]).*(Test\\\\w*|IT)")) test = frame.getClassName();
    String line = branch + " " + test + "\\n";
    try (java.io.OutputStream file = HITS.put(line, 0) == null ? new java.io.FileOutputStream(${JSON.stringify(`${dir}/reached`)}, true) : null) {
      if (file != null) file.write(line.getBytes("UTF-8"));
    } catch (java.io.IOException error) {
      return 0;
    }
    return 0;
  }
}
`;

export const javaTracer: Tracer = {
  runtime: ({ name, dir, root }) => [insertion(root.end, runtime(name, dir))],
  pathTo: (name) => `${name}.note`,
  // Java has no comma operator, and the copy keeps the value's type.
  around: (call, { text }) => [`(${call} < 0 ? (${text}) : (`, '))'],
  // After an arrow, an expression may be a statement or a value.
  cannotTrace: ({ kind, parent }) => kind !== 'block' && /^(?:switch_rule|lambda_expression)$/.test(parent?.kind ?? ''),
  mayCopy: () => true,
};
