import { atMost, compare } from '../measuring.mjs';
import { SYNAPSE } from '../stage.mjs';

export async function* measure(stage) {
  await stage.synapse(['start', 'shell']);
  const works = { synapse: () => stage.node([SYNAPSE, 'list']), floor: () => stage.node(['-e', '0']) };
  yield {
    work: '`synapse list`, whole process',
    unit: 'ms',
    target: atMost(2),
    ...(await compare(works, { blocks: 30 })),
  };
}
