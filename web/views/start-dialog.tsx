import type { VNode } from 'preact';
import type { Agent } from '../../src/core/agent.js';
import type { StartOptions } from '../../src/core/dashboard-wire.js';
import { Button, Dialog } from '../parts/controls.js';
import { Failure } from '../parts/notices.js';
import { explain, useAction } from '../state/action.js';
import { post } from '../state/api.js';
import { dialog, showDialog } from '../state/dialog.js';
import { useReading } from '../state/reading.js';
import { go } from '../state/route.js';
import { agents } from '../state/team.js';
import { words } from '../words/index.js';

export function StartDialog(): VNode | null {
  const t = words();
  const action = useAction();
  const { value: options, error } = useReading<StartOptions>('/api/profiles');
  const close = (): void => showDialog(null);
  if (!options && !error) return null;

  const start = async (form: FormData): Promise<void> => {
    const text = (field: string): string | undefined => String(form.get(field)).trim() || undefined;
    const wanted = { profile: text('profile'), name: text('name'), unit: text('unit'), cwd: text('cwd') };
    const { id } = await post<Agent>('/api/agents', { ...wanted, worktree: form.has('worktree') });
    if (dialog.value !== 'start') return;
    close();
    go('agents', id);
  };
  const inUse = (field: 'cwd' | 'unit'): VNode => (
    <datalist id={`${field}s`}>
      {[...new Set(agents.value?.map((agent) => agent[field]))].map((one) => one && <option key={one} value={one} />)}
    </datalist>
  );

  return (
    <Dialog title={t.startAgent} onClose={close}>
      <form
        class="fields"
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          void action.run(() => start(form));
        }}
      >
        <label class="wide">
          {t.profile}
          <select name="profile">
            {options?.profiles.map((profile) => (
              <option key={profile}>{profile}</option>
            ))}
          </select>
        </label>
        <label>
          {t.name}
          <input name="name" placeholder={t.optional} spellcheck={false} />
        </label>
        <label>
          {t.unit}
          <input name="unit" placeholder={t.optional} list="units" spellcheck={false} />
        </label>
        <label class="wide">
          {t.folder}
          <input name="cwd" defaultValue={options?.cwd} list="cwds" spellcheck={false} />
        </label>
        <label class="wide check">
          <input type="checkbox" name="worktree" />
          {t.worktree}
        </label>
        {inUse('unit')}
        {inUse('cwd')}
        {options && <p class="wide muted">{t.environments[options.environment]}</p>}
        <Failure text={error ? explain(error) : action.failure} />
        <div class="wide actions">
          <Button label={t.cancel} onClick={close} />
          <Button label={action.busy ? t.starting : t.start} tone="primary" busy={action.busy} />
        </div>
      </form>
    </Dialog>
  );
}
