/** The npm package of each coding CLI, by the name of its program, profile and driver. */
export const CODING_CLIS = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  gemini: '@google/gemini-cli',
  opencode: 'opencode-ai',
};
