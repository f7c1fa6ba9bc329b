// A bridge in the background. `synapse up` runs it.
import { messageOf } from '../model/errors.js';
import { runLaunched } from '../system/launch.js';
import { stopOnRequest } from './background.js';
import { startBridge } from './bridge.js';
import type { BridgeSpec } from './spec.js';

await runLaunched(async ({ cwd, ...spec }: BridgeSpec & { cwd: string }) => {
  process.chdir(cwd);
  // As JSON, so that a file's name cannot pass for a line of the log.
  const log = (msg: string): void => console.error(JSON.stringify({ time: new Date(), dir: spec.dir, msg }));
  const { ended, stop } = await startBridge(spec, log);
  void ended.catch((error) => log(messageOf(error))).then(() => process.exit());
  await stopOnRequest(spec.dir, stop);
  return true;
});
