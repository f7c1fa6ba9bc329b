import { basename } from 'node:path';
import { describeQuestions, type Question, readQuestions, type WrittenQuestion } from './questions.js';

/** What a CLI has announced that it will ask the person. */
export interface PromptRequest {
  kind: 'permission' | 'question';
  /** All that is asked. Null where only the screen tells. */
  text: string | null;
  /** Its dialog shows one of these, however it cuts a long text. Null when the CLI says that this is the open one. */
  signs: string[] | null;
  questions?: Question[];
}

/** A PermissionRequest hook of Claude Code or Codex. */
export interface ToolRequest {
  tool_name: string;
  tool_input: Record<string, unknown>;
}

// A dialog shows at least this much of one end of a command.
const SIGN_CHARS = 80;
const SIGN_LINES = 2;
// The model's account of a command says nothing that the command does not, and may mislead.
const UNSHOWN = ['description', 'timeout'];

export function readRequest({ tool_name: tool = 'a tool', tool_input }: Partial<ToolRequest>): PromptRequest {
  const input: Record<string, unknown> = typeof tool_input === 'object' ? { ...tool_input } : { input: tool_input };
  if (tool === 'AskUserQuestion' && Array.isArray(input.questions)) {
    const request = questionRequest(input.questions);
    return { ...request, signs: request.questions?.flatMap(({ question }) => endsOf(question)) ?? [] };
  }
  const { command, file_path: file, ...rest } = input;
  if (typeof command === 'string' && tool === 'Bash') {
    const more = Object.entries(rest).filter(([key]) => !UNSHOWN.includes(key));
    return { ...permissionRequest(tool, command, Object.fromEntries(more)), signs: endsOf(command) };
  }
  if (typeof file === 'string')
    return { ...permissionRequest(tool, file, { command, ...rest }), signs: [basename(file)] };
  const texts = Object.values(input).filter((value) => typeof value === 'string');
  const files = texts.flatMap((text) => [...text.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, path = '']) => path));
  const signs = [tool.split('__').at(-1) ?? tool, ...texts.flatMap(endsOf), ...files.map((path) => basename(path))];
  return { ...permissionRequest(tool, '', input), signs };
}

/** `details` is all else that the action depends on, such as what an edit writes. */
export function permissionRequest(tool: string, subject: string, details: Record<string, unknown> = {}): PromptRequest {
  const lines = Object.entries(details).flatMap(([key, value]) => {
    if (value === undefined || value === null) return [];
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return `${key}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
  return { kind: 'permission', text: [`Allow ${tool}: ${subject}`.trimEnd(), ...lines].join('\n'), signs: null };
}

export function questionRequest(written: WrittenQuestion[]): PromptRequest {
  const questions = readQuestions(written);
  return { kind: 'question', text: describeQuestions(questions), signs: null, questions };
}

function endsOf(text: string): string[] {
  const lines = text.split('\n');
  return [
    lines.slice(0, SIGN_LINES).join('').slice(0, SIGN_CHARS),
    lines.slice(-SIGN_LINES).join('').slice(-SIGN_CHARS),
  ];
}
