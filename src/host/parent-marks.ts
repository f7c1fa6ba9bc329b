// A coding CLI marks the environment of the commands that it runs. An agent that such a command starts is a session of
// its own: with the marks, some versions of Claude Code save no transcript, and it could pass for its parent.
import { usersHomeBehind } from '../drivers/coding/gemini/home-paths.js';

interface Parent {
  /** Set only by the CLI. The user's settings for it, such as CLAUDE_CODE_USE_BEDROCK, must stay. */
  marks: RegExp;
  /** What it sets because its commands have no terminal. These go only beside a mark, and with this very value. */
  unattended: Record<string, string | RegExp>;
}

const PARENTS: Parent[] = [
  {
    marks:
      /^CLAUDE(?:CODE|_PID|_EFFORT|_PROJECT_DIR|_CODE_(?:CHILD_\w+|SESSION_(?:ID|ATTENDED)|ENTRYPOINT|EXECPATH|MESSAGING_\w+|STARTER_\w+|PERSONS_\w+))$/,
    unattended: { AI_AGENT: /^claude-code/, GIT_EDITOR: 'true' },
  },
  {
    marks:
      /^CODEX_(?:CI|VERSION|(?:THREAD|SESSION|TOOL_CALL)_ID|(?:MANAGED|APPLY_PATCH)_\w+|SANDBOX(?:_NETWORK_DISABLED)?)$/,
    unattended: { NO_COLOR: '1', COLORTERM: '', PAGER: 'cat', GIT_PAGER: 'cat', GH_PAGER: 'cat' },
  },
  {
    marks: /^GEMINI_(?:CLI|CLI_IN_SHELL|CLI_NO_RELAUNCH|SESSION_ID|PROJECT_DIR)$/,
    unattended: { PAGER: 'cat', GIT_PAGER: 'cat' },
  },
  { marks: /^OPENCODE(?:_PID)?$/, unattended: { AGENT: '1' } },
];

export function withoutParentMarks(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const parents = PARENTS.filter(({ marks }) => Object.keys(env).some((name) => marks.test(name)));
  const isParents = (name: string, value = ''): boolean =>
    parents.some(({ marks, unattended: { [name]: set } }) => {
      return marks.test(name) || (set instanceof RegExp ? set.test(value) : set === value);
    });
  const own = Object.fromEntries(Object.entries(env).filter(([name, value]) => !isParents(name, value)));
  // The home of a parent's run ends with that run.
  if (own.GEMINI_CLI_HOME) own.GEMINI_CLI_HOME = usersHomeBehind(own.GEMINI_CLI_HOME);
  return own;
}
