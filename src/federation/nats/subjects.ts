// Every subject names its sender, so that a server's permissions can keep one node from speaking as another.

export const MAIL_STREAM = 'SYNAPSE_MAIL';
export const NAMES_STREAM = 'SYNAPSE_NODES';

export const subjects = {
  mail: (from: string, to: string): string => `synapse.mail.${from}.${to}`,
  name: (node: string): string => `synapse.node.${node}`,
  heartbeat: (node: string): string => `synapse.live.${node}`,
  /** Only the running hub of this name listens here. */
  ping: (node: string): string => `synapse.ping.${node}`,
  inbox: (node: string): string => `_INBOX_${node}`,
};

export function senderOf(subject: string): string {
  return subject.split('.')[2] ?? '';
}
