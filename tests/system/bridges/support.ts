// A bridge's folder, as a script that can only write files sees it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../../support/world.js';

export const question = (target: string, text: string, more: object = {}) =>
  JSON.stringify({ type: 'QUESTION', sender: 'worker2', target, question: text, ...more });

export class Mailroom {
  readonly dir: string;
  readonly inbox: string;
  readonly outbox: string;

  constructor(readonly world: World) {
    this.dir = join(world.dir, 'bridge');
    this.inbox = join(this.dir, 'claude_inbox');
    this.outbox = join(this.dir, 'claude_outbox');
  }

  /** Resolves once the bridge takes files. */
  async open(flags: string[] = [], env: Record<string, string> = {}) {
    const bridge = this.world.spawn(['bridge', this.dir, ...flags], { env: { ...this.world.env, ...env } });
    const said = await Promise.race([
      bridge.printed('stderr', /Answering the files/),
      bridge.result.then(({ stderr }) => stderr),
    ]);
    if (!said.includes('Answering the files')) throw new Error(`The bridge did not start: ${said}`);
    const kill = (signal: NodeJS.Signals = 'SIGKILL') => {
      bridge.child.kill(signal);
      return bridge.result;
    };
    return { ...bridge, kill, endpoint: /tcp:[^,]+/.exec(said)?.[0] as string };
  }

  drop(name: string, content: string | Buffer): void {
    mkdirSync(this.inbox, { recursive: true });
    writeFileSync(join(this.inbox, name), content);
  }

  /** The names in a folder of the inbox. */
  shelf(name: string): string[] {
    return existsSync(join(this.inbox, name)) ? readdirSync(join(this.inbox, name)).sort() : [];
  }

  /** Oldest first. Throws if one is not whole. */
  answers() {
    return readdirSync(this.outbox)
      .filter((file) => file.endsWith('.json'))
      .map((file) => ({ file, ...JSON.parse(readFileSync(join(this.outbox, file), 'utf8')) }))
      .sort((a, b) => a.timestamp.localeCompare(b.timestamp));
  }

  /** Resolves to the first truthy result of `look`, which is asked now and when the outbox changes. */
  async until<T>(look: () => T): Promise<NonNullable<T>> {
    mkdirSync(this.outbox, { recursive: true });
    const watcher = watch(this.outbox);
    try {
      for (;;) {
        const found = look();
        if (found) return found;
        await once(watcher, 'change');
      }
    } finally {
      watcher.close();
    }
  }

  async answered(count: number) {
    await this.until(() => readdirSync(this.outbox).filter((file) => file.endsWith('.json')).length >= count);
    return this.answers();
  }

  answerTo(name: string) {
    return this.until(() => this.answers().find(({ in_reply_to }) => in_reply_to === name));
  }

  ask(name: string, content: string | Buffer) {
    this.drop(name, content);
    return this.answerTo(name);
  }

  /** Writes the file as a shell script does. */
  cat(name: string, content: string) {
    execFileSync('/bin/sh', ['-c', 'cat > "$0"', join(this.inbox, name)], { input: content, env: this.world.env });
    return this.answerTo(name);
  }
}
