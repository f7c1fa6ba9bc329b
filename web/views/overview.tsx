import { Plus } from 'lucide-preact';
import type { VNode } from 'preact';
import icon from '../icon.svg';
import { Composer } from '../parts/composer.js';
import { Button } from '../parts/controls.js';
import { Command } from '../parts/notices.js';
import { showDialog } from '../state/dialog.js';
import { agents, needs } from '../state/team.js';
import { words } from '../words/index.js';
import { AgentList } from './agent-list.js';
import { NeedsYou } from './needs.js';
import { TaskList } from './task-list.js';

export function Overview(): VNode {
  const t = words();
  if (agents.value?.length === 0 && !needs.value?.total) return <Welcome />;
  return (
    <div class="overview">
      <NeedsYou />
      <AgentList />
      <section class="panel latest" aria-labelledby="latest-title">
        <header>
          <h2 id="latest-title">{t.latestMessages}</h2>
        </header>
        <TaskList />
        <Composer place="overview" />
      </section>
    </div>
  );
}

function Welcome(): VNode {
  const t = words();
  const commands = ['synapse claude', 'synapse codex', `synapse send claude "${t.welcomeMessage}"`];
  return (
    <div class="splash">
      <img src={icon} alt="" width={44} height={44} />
      <h2>{t.welcome}</h2>
      <p class="muted">{t.welcomeHow}</p>
      <ol class="first-steps">
        {commands.map((command, index) => (
          <li key={command}>
            {t.welcomeSteps[index]}
            <Command text={command} />
          </li>
        ))}
      </ol>
      <Button label={t.welcomeOr} icon={Plus} onClick={() => showDialog('start')} />
    </div>
  );
}
