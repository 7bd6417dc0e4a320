import MarkdownIt from 'markdown-it';

/** The rendered text in which a forge looks for mentions. */
export function outsideCode(markdown) {
  return new MarkdownIt({ html: true }).render(markdown).replace(/<code[^>]*>[\s\S]*?<\/code>/g, ' ');
}
