import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GeminiObserver } from '../../../src/drivers/coding/gemini/observer.js';
import { RunHome } from '../../../src/drivers/coding/gemini/run-home.js';
import { HookSpool } from '../../../src/drivers/coding/shared/hooks.js';
import { Terminal } from '../../../src/terminal/terminal.js';

test('a message that Gemini CLI submits twice at once is one turn', () => {
  const runDir = mkdtempSync(join(tmpdir(), 'witness-'));
  const spool = new HookSpool(runDir);
  const terminal = new Terminal({ write() {}, path: '' }, { cols: 80, rows: 24 });
  const signals = { turn: vi.fn(), changed() {} };
  const home = new RunHome(join(runDir, 'user'), join(runDir, 'home'));
  const observer = new GeminiObserver({ runDir, resume: null }, spool, signals, terminal, home);
  onTestFinished(() => {
    observer.close();
    rmSync(runDir, { recursive: true });
  });

  const prompts = ['a1', 'a1', 'b2'].map((task) => `[SYNAPSE A2A] message from human (task ${task}):\nhello`);
  for (const prompt of prompts) {
    const input = JSON.stringify({ hook_event_name: 'BeforeAgent', prompt, timestamp: new Date() });
    execFileSync('/bin/sh', ['-c', spool.command()], { input });
  }
  observer.catchUp();
  expect(signals.turn.mock.calls.map(([, prompt]) => prompt)).toEqual(prompts.slice(1));
});
