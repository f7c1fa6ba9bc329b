import { atMost, compare, expectReply } from '../measuring.mjs';

// The floor types the same sum into the stock REPL on a bare PTY, and waits for its next prompt.
const REPLS = {
  node: { command: 'node', args: [], prompt: '> ' },
  python: { command: 'python3', args: ['-q'], prompt: '>>> ' },
};

export async function* measure(stage) {
  const hub = await stage.connect();
  for (const [name, { command, args, prompt }] of Object.entries(REPLS)) {
    await stage.synapse(['start', name]);
    const bare = stage.pty(command, args);
    await bare.next(prompt);
    const works = {
      synapse: async (n) => expectReply(await hub.ask(name, `${n}+1`), String(n + 1)),
      floor(n) {
        const answered = bare.next(prompt);
        bare.write(`${n}+1\r`);
        return answered;
      },
    };
    yield { work: `ask an idle ${name} REPL`, unit: 'ms', target: atMost(7), ...(await compare(works, { each: 100 })) };
  }
}
