import type { PrepareWorker } from '../worker-driver.js';
import { accessOf } from './access.js';
import { Chat } from './chat.js';
import { Memory } from './memory.js';
import { ModelTask } from './model-task.js';

/** A worker that answers through a model's API. */
export const prepareWorker: PrepareWorker = (profile, args) => {
  const chat = new Chat(accessOf(profile, args), profile.timeout);
  const memory = new Memory(profile.memory);
  return (delivery, { agent, report }) => new ModelTask(delivery, { agent, profile, chat, memory, report });
};
