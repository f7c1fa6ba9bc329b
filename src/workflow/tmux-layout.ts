import { nameKey } from '../model/agent.js';
import { runTool, unlessItFails } from './tool.js';

export interface Seat {
  name: string;
  unit: string | null;
}

const NO_UNIT = 'agents';
// A session that nobody looks at yet would be 80 by 24, and the agents take the size of their panes.
const FIRST_SIZE = ['-x', '240', '-y', '60'];

/**
 * Gives each agent that has none a pane, in its unit's window, and returns the session's name. A pane only shows its
 * agent, so closing it stops nothing.
 */
export async function layOut(team: string, seats: Seat[], viewer: (name: string) => string[]): Promise<string> {
  const session = `synapse-${team.replace(/[^\p{L}\p{N}_-]+/gu, '-')}`;
  const format = '#{window_id} #{@synapse_unit} #{@synapse_agent}';
  const listed = await unlessItFails(tmux('list-panes', '-s', '-t', `=${session}:`, '-F', format));
  const panes = listed?.split('\n').map((line) => line.split(' ')) ?? [];

  for (const { name, unit } of seats) {
    if (panes.some(([, , agent]) => agent === nameKey(name))) continue;
    const title = unit ?? NO_UNIT;
    const [home] = panes.find(([, ofUnit]) => ofUnit === nameKey(title)) ?? [];
    const opening = home
      ? ['split-window', '-t', home]
      : panes.length > 0
        ? ['new-window', '-t', `=${session}:`, '-n', title]
        : ['new-session', '-s', session, '-n', title, ...FIRST_SIZE];
    const opened = await tmux(...opening, '-d', '-P', '-F', '#{window_id} #{pane_id}', '--', ...viewer(name));
    const [window = '', pane = ''] = opened.split(' ');
    await tmux(
      ...['set-option', '-w', '-t', window, '@synapse_unit', nameKey(title), ';'],
      ...['set-option', '-p', '-t', pane, '@synapse_agent', nameKey(name), ';'],
      ...['set-option', '-w', '-t', window, 'pane-border-status', 'top', ';'],
      ...['set-option', '-w', '-t', window, 'pane-border-format', ' #{@synapse_agent} ', ';'],
      ...['select-layout', '-t', window, 'tiled'],
    );
    panes.push([window, nameKey(title), nameKey(name)]);
  }
  return session;
}

// Without -u, tmux prints "_" for every letter outside ASCII unless the locale is UTF-8.
function tmux(...args: string[]): Promise<string> {
  return runTool('tmux', ['-u', ...args]);
}
