// In the sandbox, each turn of Codex has a home of its own, so that it cannot leave anything for the next.
// Codex renews a subscription by replacing auth.json, which a mounted file does not allow, and the old token is then
// void. So the turn gets a copy, and a renewed copy is carried back.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Access } from '../exec/sandbox.ts';
import { rememberSecretsInFile } from './login.ts';

export const AUTH_FILE = 'auth.json';
/** What the user wrote in Codex's folder, as opposed to the sessions and memories that Codex keeps there. */
const SETTINGS = /\.(?:toml|md|json|env|pem|sh)$|^(?:agents|prompts|rules|skills)$/;
const LOOK_EVERY = 500;

const subscriptionSchema = z.object({
  last_refresh: z.coerce.date(),
  tokens: z.object({ account_id: z.string().nullish(), refresh_token: z.string() }),
});

export class TurnHome implements Disposable {
  readonly dir: string;
  readonly access: Required<Access>;
  private readonly userFile: string;
  private readonly timer: NodeJS.Timeout;

  /** It lies inside the user's Codex folder, which the sandbox hides from everyone else. */
  constructor(userHome: string, name: string) {
    this.dir = path.join(userHome, 'autoresearch', name);
    this.userFile = path.join(userHome, AUTH_FILE);
    // A turn that was killed may have left one.
    this.carryBack();
    fs.rmSync(this.dir, { recursive: true, force: true });
    fs.mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    const settings = fs.readdirSync(userHome).filter((file) => file !== AUTH_FILE && SETTINGS.test(file));
    for (const file of settings) fs.symlinkSync(path.join(userHome, file), path.join(this.dir, file));
    if (fs.existsSync(this.userFile)) fs.copyFileSync(this.userFile, path.join(this.dir, AUTH_FILE));
    this.access = { writable: [this.dir], readable: settings.map((file) => path.join(userHome, file)) };
    this.timer = setInterval(() => this.carryBack(), LOOK_EVERY).unref();
  }

  [Symbol.dispose](): void {
    clearInterval(this.timer);
    this.carryBack();
    fs.rmSync(this.dir, { recursive: true, force: true });
  }

  private carryBack(): void {
    const [saved, renewed] = [readSubscription(this.userFile), readSubscription(path.join(this.dir, AUTH_FILE))];
    if (!saved || !renewed || renewed.last_refresh <= saved.last_refresh) return;
    if (renewed.tokens.account_id !== saved.tokens.account_id) return;
    fs.writeFileSync(this.userFile, renewed.text);
    rememberSecretsInFile(this.userFile);
  }
}

/** Nothing for an API key, and for whatever else an agent has put in the file's place. */
function readSubscription(file: string): (z.infer<typeof subscriptionSchema> & { text: string }) | undefined {
  try {
    const stats = fs.statSync(file);
    const text = stats.isFile() && stats.size < 100_000 ? fs.readFileSync(file, 'utf8') : '';
    return { ...subscriptionSchema.parse(JSON.parse(text)), text };
  } catch {
    return undefined;
  }
}
