// Program agents for tests of the hub.

/** Serves an agent, and returns the tasks that it is handed, as they come. */
export async function agentOf(
  world,
  name: string,
  answer: (task, context) => unknown = () => '',
  options: object = {},
) {
  const got = [];
  const hub = await world.hub();
  const served = await hub.serve({ name, outputRouting: true, ...options }, (task, context) => {
    got.push(task);
    return answer(task, context);
  });
  return Object.assign(got, { close: served.close, id: served.id, url: served.url });
}

/** A promise that the test resolves. */
export function gate() {
  let open: (value?: unknown) => void;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

/** Resolves to all tasks, oldest first, once none is queued or being worked on. */
export function quiet(world) {
  return world.until(async (hub) => {
    const { tasks } = await hub.history({ limit: 1000 });
    return tasks.every(({ state }) => state !== 'submitted' && state !== 'working') && tasks.reverse();
  });
}

export const contents = (tasks) => Array.from(tasks, ({ content }) => content);
