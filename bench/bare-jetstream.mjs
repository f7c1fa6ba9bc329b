// The floor across hubs: a question and its answer, each stored in a replicated work queue, pulled and acknowledged.
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

const STREAM = 'FLOOR';

/** Calls `hear` with each text for `name`, and resolves to what sends one. */
export async function joinBare(url, name, hear) {
  const nats = await connect({ servers: url, noAsyncTraces: true });
  const manager = await jetstreamManager(nats);
  const js = manager.jetstream();
  await manager.streams.add({ name: STREAM, subjects: ['floor.*'], retention: 'workqueue', num_replicas: 3 });
  await manager.consumers.add(STREAM, { durable_name: name, filter_subject: `floor.${name}`, ack_policy: 'explicit' });
  const send = (to, text) => js.publish(`floor.${to}`, text);
  const callback = (message) => {
    hear(message.string(), send);
    message.ack();
  };
  await (await js.consumers.get(STREAM, name)).consume({ callback });
  return { send, close: () => nats.close() };
}

if (process.send) {
  await joinBare(process.argv[2], 'echo', (text, send) => send('asker', text));
  process.send('ready');
}
