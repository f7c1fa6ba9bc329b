import type { Gate } from '../api/gate.js';
import type { Mountable } from '../api/http.js';
import type { Config } from '../core/config.js';
import type { Hub } from '../hub/hub.js';

export function startA2a(_hub: Hub, _gate: Gate, _config: Config): Mountable {
  return { mount() {} };
}
