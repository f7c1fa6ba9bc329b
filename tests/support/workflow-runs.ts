// `synapse run`, and the person whom it asks.

export function start(world, yaml: string, ...flags: string[]) {
  return world.spawn(['run', world.file('flow.yaml', yaml), '--json', ...flags]);
}

export const ended = async ({ result }) => JSON.parse((await result).stdout);

export const latest = async (world) => (await world.json(['run', '--list']))[0];

export async function answer(world, text: string) {
  const asked = await world.until(async (hub) => (await hub.history({ state: 'input-required' })).tasks[0]);
  await world.run(['reply', asked.id, text]);
  return asked;
}
