// Calls agent.mjs with the official client:  A2A_TOKEN=$(synapse token) node client.mjs <the URL that it printed>
import { randomUUID } from 'node:crypto';
import { SendMessageRequest, TaskState } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';

const client = await new ClientFactory().createFromUrl(process.argv[2]);
const options = { serviceParameters: { Authorization: `Bearer ${process.env.A2A_TOKEN}` } };
const say = (text, taskId) =>
  SendMessageRequest.fromJSON({ message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], taskId } });
const textOf = ({ parts }) => parts.map(({ content }) => content.value).join('');

const task = await client.sendMessage(say('Count, please.'), options);
console.log(textOf(task.status.message));

for await (const { payload } of client.sendMessageStream(say('3', task.id), options)) {
  if (payload.$case === 'artifactUpdate') process.stdout.write(textOf(payload.value.artifact));
  else if (payload.$case === 'statusUpdate') console.log(TaskState[payload.value.status.state]);
}
