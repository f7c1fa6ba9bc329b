import { Command } from 'commander';
import { expect, test } from 'vitest';
import { withAgentFlags } from '../../src/cli/agent-flags.js';
import { splitWords } from '../../src/cli/wrap-words.js';
import { CODING_CLIS } from '../../src/drivers/catalog.js';

const { options } = withAgentFlags(new Command());

test.each([
  ['claude --resume --model opus', '', '--resume --model opus', false],
  ['claude --model opus --name a --group x y --verbose hi', '--name a --group x y', '--model opus --verbose hi', false],
  ['claude --name=a hi', '--name=a', 'hi', false],
  ['claude --name a -- --name b -p', '--name a', '--name b -p', false],
  ['claude hi -- --model opus', '', 'hi --model opus', false],
  ['claude --add-dir a -- hi', '', '--add-dir a -- hi', false],
  ['claude --unit u -p hi --name b', '--unit u', '-p hi --name b', true],
  ['claude mcp add x -- npx y', '', 'mcp add x -- npx y', true],
  ['claude please update', '', 'please update', false],
  ['claude --help', '', '--help', true],
  ['codex -m o3 exec hi', '', '-m o3 exec hi', true],
  ['codex -p review', '', '-p review', false],
  ['codex resume --last', '', 'resume --last', false],
  ['gemini --prompt=hi', '', '--prompt=hi', true],
  ['opencode serve --port 1', '', 'serve --port 1', true],
  ['python -q --help', '--help', '-q', false],
])('%s', (line, own, programs, unwrapped) => {
  const [profile, ...words] = line.split(' ');
  const split = splitWords(words, options, CODING_CLIS.get(profile));
  expect([split.own.join(' '), split.programs.join(' '), split.unwrapped]).toEqual([own, programs, unwrapped]);
});
