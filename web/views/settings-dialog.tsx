import { LogOut } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button, Choice, Dialog } from '../parts/controls.js';
import { Failure } from '../parts/notices.js';
import { SHORTCUT_KEYS } from '../shortcuts.js';
import { canNotify } from '../state/alerts.js';
import { hasKey, signOut } from '../state/api.js';
import { showDialog } from '../state/dialog.js';
import { language, notifications, theme } from '../state/preferences.js';
import { words } from '../words/index.js';

export function SettingsDialog(): VNode {
  const t = words();
  const [blocked, setBlocked] = useState(false);
  // The browser's prompt may stay open for ever, so nothing waits for it.
  const notify = async (wanted: 'on' | 'off'): Promise<void> => {
    const refused = wanted === 'on' && (await Notification.requestPermission()) !== 'granted';
    setBlocked(refused);
    if (!refused) notifications.value = wanted;
  };
  return (
    <Dialog title={t.settings} onClose={() => showDialog(null)}>
      <div class="setting">
        {t.theme}
        <Choice label={t.theme} options={t.themes} value={theme.value} onChange={(chosen) => (theme.value = chosen)} />
      </div>
      <div class="setting">
        {t.language}
        <Choice
          label={t.language}
          options={{ en: 'English', ja: '日本語' }}
          value={language.value}
          onChange={(chosen) => (language.value = chosen)}
        />
      </div>
      {canNotify && (
        <div class="setting">
          <span class="lines">
            {t.notifications}
            <small class="muted">{t.notificationsHint}</small>
          </span>
          <Choice label={t.notifications} options={t.switches} value={notifications.value} onChange={notify} />
        </div>
      )}
      <Failure text={blocked ? t.notificationsBlocked : undefined} />
      <section class="shortcuts">
        <h3>{t.keyboard}</h3>
        <dl>
          {Object.entries(SHORTCUT_KEYS).map(([name, keys]) => (
            <div key={name}>
              <dt>{t.shortcuts[name as keyof typeof SHORTCUT_KEYS]}</dt>
              <dd>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </section>
      {hasKey() && (
        <div class="actions">
          <Button label={t.signOut} icon={LogOut} onClick={signOut} />
        </div>
      )}
    </Dialog>
  );
}
