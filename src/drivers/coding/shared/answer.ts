import { SynapseError } from '../../../model/errors.js';
import { REDRAW_MS } from '../../../terminal/typing.js';
import type { LiveCli } from './live-cli.js';
import type { OpenPrompt } from './prompts.js';
import { readAnswers } from './questions.js';
import type { Dialog } from './view.js';

const DIALOG_KEY_MS = 5000;
// Claude Code ignores keys in a dialog's first 150 ms or so, and gives no sign when that is over.
const DIALOG_GUARD_MS = 350;

/** Looks at the CLI again, and says what it asks now. */
export type Look = () => OpenPrompt | null;

/** Allows or refuses a permission prompt: the one with this id, or without one whichever is open. */
export async function answerPermission(live: LiveCli, look: Look, allow: boolean, id?: string): Promise<void> {
  const { prompt, dialog } = await steadyPrompt(live, look, id);
  if (prompt.kind === 'question' && allow) {
    throw new SynapseError('NO_PROMPT', `That is a question. Answer it with \`synapse reply ${prompt.id} <text>\`.`);
  }
  if (allow && prompt.cut) {
    throw new SynapseError('NO_PROMPT', 'A part of this prompt is not on the screen. Approve it in the terminal.');
  }
  const { remote } = live.observer;
  if (!dialog && prompt.kind === 'permission') throw noPrompt();
  if (allow && !dialog?.allowKey && !remote?.asksPermission()) throw noPrompt();
  // The key is never repeated: it could land in the next prompt.
  if (!allow) live.act('deny');
  else if (dialog?.allowKey) live.terminal.keyboard.type(dialog.allowKey);
  else remote?.allow();
  await untilGone(live, look, prompt, dialog);
}

/** Answers a question with a choice's label or number, or with the person's own words. */
export async function answerQuestion(live: LiveCli, look: Look, text: string, id: string): Promise<void> {
  const { prompt, dialog } = await steadyPrompt(live, look, id);
  if (prompt.kind !== 'question') {
    throw new SynapseError('NO_PROMPT', 'That is a permission prompt. Answer it with `synapse approve` or `deny`.');
  }
  if (prompt.questions.length > 0 && live.observer.answer) live.observer.answer(readAnswers(prompt.questions, text));
  else {
    const options = prompt.choices.map((label) => ({ label }));
    const [[picked = ''] = []] = readAnswers([{ question: '', options, several: false }], text);
    if (!prompt.choices.includes(picked))
      throw new SynapseError(
        'INVALID_INPUT',
        'Pick one of its choices. This CLI takes other words only in its terminal.',
      );
    live.terminal.keyboard.type(String(prompt.choices.indexOf(picked) + 1));
  }
  await untilGone(live, look, prompt, dialog);
}

/** The prompt and its dialog once that takes keys. Claude Code rewords the choices late, and frames come in pieces. */
async function steadyPrompt(live: LiveCli, look: Look, id?: string): Promise<{ prompt: OpenPrompt; dialog?: Dialog }> {
  const { terminal } = live;
  const presses = terminal.keyboard.presses;
  const drawn = (): boolean => live.activity() !== 'blocked' || (live.covered() && live.dialog() !== undefined);
  // Codex reports a permission prompt up to a second before it draws it.
  await terminal.until(drawn, DIALOG_KEY_MS);
  if (live.dialog()) await terminal.until(() => live.covered(), 2 * REDRAW_MS);
  const wanted = id ?? look()?.id;
  for (const deadline = Date.now() + DIALOG_KEY_MS; live.dialog() && Date.now() < deadline; ) {
    const text = live.dialog()?.text;
    if (!(await terminal.until(() => live.dialog()?.text !== text, DIALOG_GUARD_MS))) break;
    await terminal.until(() => live.dialog() !== undefined, REDRAW_MS);
    await terminal.until(drawn, DIALOG_KEY_MS);
  }
  const prompt = look();
  if (live.closed || !prompt) throw noPrompt();
  if (prompt.id !== wanted) throw new SynapseError('NO_PROMPT', 'That prompt has gone, and another is open.');
  // Their key may have answered it, with the next one not drawn yet.
  if (presses !== terminal.keyboard.presses && terminal.keyboard.inUse)
    throw new SynapseError('NO_PROMPT', 'Somebody is answering it in the terminal.');
  return { prompt, dialog: live.dialog() };
}

async function untilGone(live: LiveCli, look: Look, prompt: OpenPrompt, dialog: Dialog | undefined): Promise<void> {
  const gone = (): boolean => live.closed || live.dialog()?.subject !== dialog?.subject || look()?.id !== prompt.id;
  if (!(await live.terminal.until(gone, DIALOG_KEY_MS)))
    throw new SynapseError('PROMPT_UNANSWERED', 'The prompt is still open. Answer it in the terminal.');
}

function noPrompt(): SynapseError {
  return new SynapseError('NO_PROMPT', 'No permission prompt is open. Anything else is answered in the terminal.');
}
