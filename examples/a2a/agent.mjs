// A program agent that asks its sender a question and streams an artifact. Run it, then client.mjs.
import { connect } from 'synapse-a2a';

const hub = await connect();
const agent = await hub.serve(
  { name: 'counter', capabilities: ['counting'] },
  async (_task, { artifact, askSender }) => {
    const end = Number(await askSender('How far shall I count?'));
    if (!Number.isInteger(end) || end < 1 || end > 100)
      throw Object.assign(new Error('Give a number from 1 to 100.'), { code: 'REJECTED' });
    for (let n = 1; n <= end; n++)
      artifact({ id: 'numbers', parts: [{ text: `${n}\n` }], append: n > 1, last: n === end });
  },
);
console.log(`${agent.url}/`);
