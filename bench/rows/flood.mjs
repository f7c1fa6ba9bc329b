import { execFileSync } from 'node:child_process';
import { atMost } from '../measuring.mjs';

const LOOK_EVERY_MS = 250;

/** The host's peak memory during one huge turn. The floor is a turn a tenth as long, which is also cut. */
export async function* measure(stage) {
  const hub = await stage.connect();
  const peakFor = async (megabytes) => {
    const { name, hostPid } = await stage.synapse(['start', 'shell']);
    let peak = 0;
    const look = setInterval(() => {
      peak = Math.max(peak, Number(execFileSync('ps', ['-o', 'rss=', '-p', String(hostPid)])) / 1024);
    }, LOOK_EVERY_MS);
    const { warnings } = await hub.ask(name, `yes ${'x'.repeat(99)} | head -c ${megabytes}000000`);
    clearInterval(look);
    if (warnings[0]?.code !== 'REPLY_CUT') throw new Error('The cut was not marked.');
    return peak;
  };
  yield {
    work: 'host memory (RSS) while 500 MB are printed, against 50 MB',
    unit: 'MB',
    target: atMost(1.5),
    floor: await peakFor(50),
    synapse: await peakFor(500),
  };
}
