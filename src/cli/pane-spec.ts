import { type PaneRequest, planAdoption } from '../drivers/tmux/adoption.js';
import type { HostSpec } from '../host/spec.js';
import { findProfile } from '../settings/profile-folders.js';
import { Home } from '../system/home.js';
import { type AgentFlags, specFor } from './agent-flags.js';

/** Checks all that can be checked before a tmux pane is adopted. */
export function paneSpec(request: PaneRequest, flags: AgentFlags): HostSpec {
  const home = new Home();
  const { pane, profile, profileRef, cwd } = planAdoption(request, (ref) => findProfile(ref, home));
  return { ...specFor(profile, profileRef, [], { cwd, ...flags }), pane };
}
