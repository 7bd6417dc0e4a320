import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';
import type { SyntaxNode } from '../syntax/tree.ts';

/** It names `std` itself, for crates that do without. A test's thread bears the test's name. */
const runtime = (name: string, dir: string): string => `
mod ${name} {
    extern crate std;
    use self::std::{cell::RefCell, collections::HashSet, fs, io::Write, sync::atomic::*, thread};
    static MUTANT: AtomicUsize = AtomicUsize::new(!0);
    self::std::thread_local!(static NOTED: RefCell<HashSet<usize>> = RefCell::new(HashSet::new()));
    pub fn note(branch: usize) -> usize {
        if MUTANT.load(Ordering::Relaxed) == !0 {
            let text = fs::read_to_string(${JSON.stringify(`${dir}/mutant`)}).unwrap_or_default();
            MUTANT.store(text.parse().unwrap_or(0), Ordering::Relaxed);
        }
        let mutant = MUTANT.load(Ordering::Relaxed);
        if branch != 0 && mutant == 0 && NOTED.try_with(|noted| noted.borrow_mut().insert(branch)).unwrap_or(false) {
            let line = self::std::format!("{} {}\\n", branch, thread::current().name().unwrap_or(""));
            let _ = fs::OpenOptions::new().append(true).open(${JSON.stringify(`${dir}/reached`)}).map(|mut file| file.write(line.as_bytes()));
        }
        mutant
    }
}
`;

export const rustTracer: Tracer = {
  runtime({ name, dir, root }) {
    const first = root.children.find(
      ({ kind, text }) => kind !== 'inner_attribute_item' && !/^\/[/*](?:!|[^/*]|$)|^#!/.test(text),
    );
    return [insertion(first?.start ?? 0, '#![allow(warnings, unused)]\n'), insertion(root.end, runtime(name, dir))];
  },
  pathTo: (name, node) => `self::${'super::'.repeat(modulesAround(node))}${name}::note`,
  around: (call) => [`{ ${call}; `, ' }'],
  cannotTrace: (node) =>
    Boolean(node.enclosing('const_item', 'static_item', 'const_block')) ||
    node
      .enclosing('function_item')
      ?.parts.some(({ kind, text }) => kind === 'function_modifiers' && text.includes('const')) === true,
  // Each copy of a closure has a type of its own.
  mayCopy: (definition) =>
    definition.kind === 'function_item' && !/\bimpl\b/.test(definition.field('return_type')?.text ?? ''),
};

function modulesAround(node: SyntaxNode): number {
  const outer = node.enclosing('mod_item');
  return outer ? 1 + modulesAround(outer) : 0;
}
