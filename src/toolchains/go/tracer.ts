import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';

const PACKAGES = ['os', 'runtime', 'strconv', 'strings', 'sync'];

/** Its imports have names of their own, which none of the file's can clash with. */
const runtime = (name: string, dir: string): string =>
  `
var ${name}_own struct {
	once   sync.Once
	lock   sync.Mutex
	mutant int
	hits   map[int]int
	noted  map[string]bool
	file   *os.File
}

func ${name}(branch int) int {
	own := &${name}_own
	own.once.Do(func() {
		text, _ := os.ReadFile(MUTANT)
		if inSeries := os.Getenv("AUTORESEARCH_MUTANT"); inSeries != "" {
			text = []byte(inSeries)
		}
		own.mutant, _ = strconv.Atoi(string(text))
		own.hits, own.noted = map[int]int{}, map[string]bool{}
		own.file, _ = os.OpenFile(REACHED, os.O_WRONLY|os.O_APPEND, 0)
	})
	if branch == 0 || own.mutant != 0 {
		return own.mutant
	}
	own.lock.Lock()
	defer own.lock.Unlock()
	own.hits[branch]++
	if hits := own.hits[branch]; hits < 1000 || hits%256 == 0 {
		var stack [256]uintptr
		test := ""
		for _, caller := range stack[:runtime.Callers(2, stack[:])] {
			for _, part := range strings.Split(runtime.FuncForPC(caller-1).Name(), ".") {
				if strings.HasPrefix(part, "Test") || strings.HasPrefix(part, "Example") || strings.HasPrefix(part, "Fuzz") {
					test = part
				}
			}
		}
		if line := strconv.Itoa(branch) + " " + test + "\\n"; !own.noted[line] {
			own.noted[line] = true
			own.file.WriteString(line)
		}
	}
	return 0
}
`
    .replace(new RegExp(`\\b(${PACKAGES.join('|')})\\.`, 'g'), `${name}_$1.`)
    .replace(/\b(?:MUTANT|REACHED)\b/g, (file) => JSON.stringify(`${dir}/${file.toLowerCase()}`));

export const goTracer: Tracer = {
  runtime: ({ name, dir, root }) => [
    insertion(root.parts[0]?.end ?? 0, `; import (${PACKAGES.map((own) => `${name}_${own} "${own}"`).join('; ')})`),
    insertion(root.end, runtime(name, dir)),
  ],
  // In an inner block, `:=` would hide a named result. A label may stand only once.
  mayCopy: (definition) =>
    !definition.field('result')?.parts.some((result) => result.field('name')) &&
    definition.findAll(({ kind }) => kind === 'labeled_statement').length === 0,
};
