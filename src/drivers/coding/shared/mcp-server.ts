import type { RunContext } from '../../terminal-driver.js';

export const MCP_NAME = 'synapse';

/** How a CLI starts `synapse mcp`. `env` holds the agent's credential, so it must stay off command lines. */
export function mcpServer({ synapseCommand, launch }: RunContext) {
  const [command = '', ...args] = [...synapseCommand, 'mcp'];
  const needed = Object.entries(launch.env).filter(([name]) => name === 'SYNAPSE_HOME' || name === 'SYNAPSE_AGENT');
  return { command, args, env: Object.fromEntries(needed) };
}
