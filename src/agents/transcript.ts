import { isPlainObject } from 'es-toolkit';
import { fenced } from '../support/markdown.ts';
import { mask } from '../support/mask.ts';
import { oneLine } from '../support/text.ts';
import type { Update } from './protocol.ts';

const LONGEST_HELD = 1_000_000;
const MOST_OPEN_CALLS = 20;

interface Call {
  title: string;
  input: string;
  output: string;
}

/**
 * A conversation as Markdown: each message whole, and each tool call once, with its input and output.
 * Pieces are held back until they are complete, so that a secret split across two is still masked.
 */
export class Transcript {
  private readonly calls = new Map<string | undefined, Call>();
  private message = '';

  constructor(private readonly write: (text: string) => void) {}

  say(text: string): void {
    this.message += text;
    if (this.message.length < LONGEST_HELD) return;
    const [done, rest] = splitAtLastSpace(this.message);
    this.write(done);
    this.message = rest;
  }

  endMessage(): void {
    this.note(this.message);
    this.message = '';
  }

  note(text: string): void {
    if (text.trim()) this.write(`${text.trimEnd()}\n\n`);
  }

  tool(update: Update): void {
    const { toolCallId: id, status } = update;
    const call = this.calls.get(id) ?? { title: '', input: '', output: '' };
    this.calls.set(id, call);
    call.title = update.title ?? call.title;
    call.input = inputOf(update) || call.input;
    call.output += update._meta?.terminal_output_delta?.data ?? '';
    if (status === 'completed' || status === 'failed') {
      call.output ||= asText(update.rawOutput);
      this.endCall(id, status === 'failed' ? 'Tool (failed)' : 'Tool');
    } else if (call.output.length > LONGEST_HELD) {
      const [output, rest] = splitAtLastSpace(call.output);
      this.writeCall({ ...call, output }, 'Tool (still running)');
      call.output = rest;
    }
    if (this.calls.size > MOST_OPEN_CALLS) this.endCall([...this.calls.keys()][0], 'Tool (still running)');
  }

  /** Puts a note in place of something that could not be read, with the tool call that it belongs to if there is one. */
  leaveOut(id: string | undefined, note: string): void {
    const call = id === undefined ? undefined : this.calls.get(id);
    if (call) call.output += `${note}\n`;
    else this.note(note);
  }

  flush(): void {
    for (const id of this.calls.keys()) this.endCall(id, 'Tool (unfinished)');
    this.endMessage();
  }

  private endCall(id: string | undefined, label: string): void {
    this.writeCall(this.calls.get(id) as Call, label);
    this.calls.delete(id);
  }

  private writeCall({ title, input, output }: Call, label: string): void {
    const heading = oneLine(mask(title), 200);
    this.note(`**${label}:** ${heading}`);
    for (const text of [input === heading ? '' : input, output]) if (text.trim()) this.note(fenced(text));
  }
}

function inputOf({ content, rawInput }: Update): string {
  const edits = Array.isArray(content) ? content.filter(({ path }) => path) : [];
  if (edits.length > 0) return edits.map(({ path, newText = '' }) => `${path}:\n${newText}`).join('\n');
  return asText(isPlainObject(rawInput) ? (rawInput.command ?? rawInput) : rawInput);
}

function asText(value: unknown): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? {});
  return text === '{}' ? '' : text;
}

function splitAtLastSpace(text: string): [string, string] {
  const end = Math.max(text.lastIndexOf('\n'), text.lastIndexOf(' ')) + 1;
  const at = end > text.length / 2 ? end : text.length;
  return [text.slice(0, at), text.slice(at)];
}
