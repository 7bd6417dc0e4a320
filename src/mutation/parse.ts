import { once } from 'es-toolkit';
import type { Language } from '../toolchains/syntax/language.ts';
import { SyntaxNode } from '../toolchains/syntax/tree.ts';
import { LANGUAGES } from '../toolchains/toolchains.ts';

/** The parser accepts one registration in a process, so that one holds every grammar. */
const registerGrammars: () => Promise<void> = once(async () => {
  const { registerDynamicLanguage } = await import('@ast-grep/napi');
  const loading = LANGUAGES.flatMap(
    ({ syntax }) => syntax?.loadGrammar?.().then((module) => [syntax.grammar, module.default]) ?? [],
  );
  registerDynamicLanguage(Object.fromEntries(await Promise.all(loading)));
});

export async function parse({ grammar, loadGrammar }: Language, text: string): Promise<SyntaxNode> {
  const parser = await import('@ast-grep/napi');
  if (loadGrammar) await registerGrammars();
  return new SyntaxNode(parser.parse(grammar, text).root(), text);
}
