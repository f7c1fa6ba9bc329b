export interface ToolRequest {
  tool_name: string;
  tool_input: { command?: unknown; file_path?: unknown; questions?: { question?: string }[] };
}

/** Puts a PermissionRequest hook of Claude Code or Codex into words. */
export function describeRequest({ tool_name = 'a tool', tool_input = {} }: Partial<ToolRequest>): string {
  if (Array.isArray(tool_input?.questions)) return tool_input.questions.map((one) => one?.question).join('\n');
  const subject = tool_input?.command ?? tool_input?.file_path ?? tool_input;
  return permissionQuestion(tool_name, typeof subject === 'string' ? subject : JSON.stringify(subject));
}

export function permissionQuestion(tool: string, subject: string): string {
  return `Allow ${tool}: ${subject}`;
}
