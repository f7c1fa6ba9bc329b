import { expect, it } from 'vitest';
import { completion } from '../../lab/services.mjs';
import { modelWorld } from './support.js';

const SENTENCE = 'The index on orders is rebuilt every night, and nobody reads it. ';
const JAPANESE = '注文テーブルの索引は毎晩作り直されますが、誰も読んでいません。';

/** Answers 200 whatever the length. A token is four letters, or one Japanese character. */
function server(cut: (tokens: number) => number, system_fingerprint = 'fp_ollama') {
  return (_prompt, request) => {
    const text = request.body.messages.map(({ content }) => content).join('\n');
    const usage = { prompt_tokens: cut(text.match(/[ -~\n]{1,4}|./gu).length) };
    return { body: { ...completion({ content: 'Drop it.' }).body, usage, system_fingerprint } };
  };
}

it.each([
  ['to its context', server((tokens) => Math.min(tokens, 4096)), 260],
  ['to half of it', server((tokens) => (tokens > 4096 ? 2050 : tokens)), 260],
  ['behind a gateway, to a size of its own', server((tokens) => Math.min(tokens, 4000), null), 500],
])('fails a task whose prompt the server cut %s', async (_how, decide, tooMany) => {
  const { world, start } = await modelWorld(decide);
  await start();
  for (const fits of [SENTENCE.repeat(200), JAPANESE.repeat(100)])
    expect(await world.ask('gpt5', fits)).toMatchObject({ state: 'completed', warnings: [] });
  for (const long of [SENTENCE.repeat(tooMany), JAPANESE.repeat(tooMany)])
    expect(await world.ask('gpt5', long)).toMatchObject({
      state: 'failed',
      error: { code: 'CONTEXT_OVERFLOW', message: expect.stringContaining('OLLAMA_CONTEXT_LENGTH') },
    });
});

it('shortens a thread that the server would cut, and says so', async () => {
  const { world, start } = await modelWorld(server((tokens) => Math.min(tokens, 4096)));
  await start();
  const { threadId } = await world.ask('gpt5', SENTENCE.repeat(200));
  const next = await world.send('gpt5', SENTENCE.repeat(200), { threadId });
  expect(await (await world.hub()).task(next.id, { wait: true })).toMatchObject({
    state: 'completed',
    warnings: [{ code: 'MEMORY_CUT' }],
  });
});

it('takes no placeholder, and no text that packs well, for a cut', async () => {
  let reported = 0;
  const { world, start } = await modelWorld(server(() => reported));
  await start();
  for (const [count, text] of [
    [0, SENTENCE.repeat(500)],
    [10, SENTENCE.repeat(500)],
    [1500, `${'='.repeat(64)}${' '.repeat(100)}\n`.repeat(300)],
  ]) {
    reported = count;
    expect((await world.ask('gpt5', text)).state).toBe('completed');
  }
});
