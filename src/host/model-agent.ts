import { accessOf } from '../drivers/model/access.js';
import { Chat } from '../drivers/model/chat.js';
import { Memory } from '../drivers/model/memory.js';
import { ModelTask } from '../drivers/model/model-task.js';
import type { Agent } from '../model/agent.js';
import { Home } from '../system/home.js';
import { registrationOf } from './registration.js';
import type { HostSpec } from './spec.js';
import { standInFor } from './stand-in.js';

/** Makes this process a worker that answers through a model's API. */
export function serveModel(spec: HostSpec): Promise<Agent> {
  const { profile, profileRef, args } = spec;
  const chat = new Chat(accessOf(profile, args), profile.timeout);
  const memory = new Memory(profile.memory);
  const registration = registrationOf(spec, null);
  return standInFor({
    home: new Home(spec.home),
    registration: {
      ...registration,
      traits: { ...registration.traits, concurrency: profile.concurrency, steers: false },
    },
    relaunch: { profile: profileRef, args, conversation: null, instructions: profile.instructions },
    begin: (handover, { agent, report }) => new ModelTask(handover, { agent, profile, chat, memory, report }),
  });
}
