import { atMost, compare, expectReply } from '../measuring.mjs';
import { CAN_INSPECT, parentOf, sharedOutMegabytes, sum } from '../processes.mjs';

const AGENTS = 100;
const FEW = 10;

export async function* measure(stage) {
  const hub = await stage.connect();
  const agents = [];
  for (let n = 0; n < AGENTS; n++)
    agents.push(await stage.synapse(['start', 'shell', '--name', `s${n}`, '--group', n < FEW ? 'few' : 'rest']));
  const askAll = (target, count) => async (n) => {
    const { tasks } = await hub.route({ target, content: `echo ${n}` }, { wait: true });
    if (tasks.length !== count) throw new Error(`${tasks.length} agents were asked, not ${count}.`);
    for (const task of tasks) expectReply(task, String(n));
  };
  const times = await compare({ synapse: askAll('few,rest', AGENTS), floor: askAll('few', FEW) }, { each: 3 });
  yield { work: `ask ${AGENTS} terminal agents at once, against ${FEW}`, unit: 'ms', target: atMost(15), ...times };
  if (!CAN_INSPECT) return;
  const pids = agents.flatMap(({ hostPid, pid }) => [hostPid, parentOf(pid)]);
  yield { work: `memory of their ${AGENTS} hosts (PSS)`, unit: 'MB', synapse: sum(pids.map(sharedOutMegabytes)) };
}
