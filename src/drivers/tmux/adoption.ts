import { SynapseError } from '../../model/errors.js';
import { isForShell, type Profile } from '../../model/profile.js';
import type { PaneAddress } from '../../protocol/rpc.js';
import { kindOf } from '../catalog.js';
import type { DrivePane } from './index.js';
import { locatePane } from './locate.js';
import { isShell, nameOf } from './program-names.js';
import { profileFor, programIn } from './programs.js';

/** The profile of a program that Synapse does not know. */
const UNKNOWN_PROGRAM = 'tmux';

export interface PaneRequest {
  target: string;
  socket: string | undefined;
  profileRef: string | undefined;
  /** What an earlier run had adopted. Nothing else is taken in its place. */
  earlier?: PaneAddress;
}

export interface Adoption {
  pane: { address: PaneAddress; pid: number };
  profile: Profile;
  profileRef: string;
  cwd: string;
}

/** Finds the pane and its program, and checks that the profile is safe to use on it. */
export function planAdoption(request: PaneRequest, load: (profileRef: string) => Profile): Adoption {
  const { earlier } = request;
  const { socket, server, id, pid, cwd } = locatePane(request.target, request.socket);
  if (earlier && earlier.server !== server)
    throw new SynapseError('NOT_FOUND', `The tmux server that had the pane ${id} has ended. Add a pane again.`);
  const profileOf = (ref: string): Profile => (ref === UNKNOWN_PROGRAM ? cautious(load('shell')) : load(ref));
  const chosen = request.profileRef === undefined ? undefined : profileOf(request.profileRef);
  const program = programIn(pid, chosen !== undefined && isForShell(chosen));
  if (!program) throw new SynapseError('NOT_FOUND', `No program is running in the pane ${id}.`);

  const name = nameOf(program);
  const profileRef = request.profileRef ?? profileFor(program) ?? UNKNOWN_PROGRAM;
  const profile = chosen ?? profileOf(profileRef);
  if (earlier && earlier.program !== name)
    throw new SynapseError('CONFLICT', `The pane ${id} runs ${name} now. Start ${earlier.program} in it first.`);
  adopterOf(profile);
  if (isShell(program) && !profile.executes) {
    const remedy = `Start ${profile.command} in it first, or use --profile shell.`;
    throw new SynapseError('CONFLICT', `The pane ${id} runs ${name}, which would run every message. ${remedy}`);
  }
  const address = { socket, server, id, program: name };
  return { pane: { address, pid: program.pid }, profile: withoutStartUp(profile), profileRef, cwd };
}

/** What loads the driver for this profile's program in a pane. Throws when its kind has none. */
export function adopterOf(profile: Profile): () => Promise<DrivePane> {
  const kind = kindOf(profile);
  if (kind.runs === 'terminal' && kind.adopt) return kind.adopt;
  const instead = `Run \`synapse ${kind.runs === 'terminal' ? profile.driver : `start ${profile.name}`}\` in the pane instead.`;
  throw new SynapseError('UNSUPPORTED', `Synapse cannot adopt a running ${profile.driver}. ${instead}`);
}

/** For all we know the program runs what it is sent. */
function cautious(shell: Profile): Profile {
  return { ...shell, name: UNKNOWN_PROGRAM, executes: true, accept: null, idle_regex: null, one_line: null };
}

/** Synapse did not start the program: it has no marks, nor the commands that a REPL's start-up file adds. */
function withoutStartUp(profile: Profile): Profile {
  const one_line = profile.prompt_marks && !isForShell(profile) ? null : profile.one_line;
  return { ...profile, one_line, prompt_marks: false, restart: false };
}
