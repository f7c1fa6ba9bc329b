import type { Prepare } from '../terminal-driver.js';
import { newMarkId } from './exit-status.js';
import { MarkedDriver } from './marked-driver.js';

/** Any program with a prompt: one that marks it, or one whose prompt is known by its look. */
export const prepare: Prepare = async (context) => {
  const { profile, launch } = context;
  if (profile.prompt_marks && profile.idle_regex === null) {
    const mark = newMarkId();
    return {
      launch: { ...launch, env: { ...launch.env, SYNAPSE_MARK: mark } },
      attach: (terminal, events) => new MarkedDriver(context, terminal, events, mark),
    };
  }
  const { ScreenDriver } = await import('./screen-driver.js');
  return { launch, attach: (terminal, events) => new ScreenDriver(context, terminal, events) };
};
