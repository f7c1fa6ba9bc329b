import type { Command } from 'commander';
import { connectHere } from '../connection.js';

export function define(command: Command): void {
  command.description('serve the agents as MCP tools on standard input and output').action(async () => {
    const { serveMcp } = await import('../../mcp/server.js');
    // A model is calling, not the person, so outside an agent it is a guest.
    await serveMcp(() => connectHere('mcp'));
  });
}
