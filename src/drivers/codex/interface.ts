import type { Layout, Typing } from '../coding/cli.js';

export const layout: Layout = {
  prompt: /^(?:[›»]|(?<mode>!))(?: |$)/,
  showsCursor: true,
  indentedFooter: true,
  foldedPaste: /\[Pasted\s+Content\s+\d+\s+chars\]/,
  busy: /esc to interrupt/,
  retrying: /^\S Reconnecting\.\.\./,
  reply: /^• /,
  failure: /^■ /,
};

// Behind the heading and before a final space, Codex takes all text as it is.
export const typing: Typing = { defuse: (text) => text };
