/** Another agent, as a model is told of it. */
export interface Colleague {
  name: string;
  profile: string;
  /** Empty when nothing is known. */
  role: string;
}

const ROLE_CHARS = 120;

/** The opening of an agent's instructions on one line, or else what it can do. */
export function roleIn(instructions: string | null | undefined, capabilities: readonly string[]): string {
  const role = [...(instructions?.trim() || capabilities.join(', ')).replace(/\s+/g, ' ')];
  return role.length > ROLE_CHARS ? `${role.slice(0, ROLE_CHARS).join('')}…` : role.join('');
}
