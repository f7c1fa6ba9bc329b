import './main.css';
import { render } from 'preact';
import { SIGN_IN_FRAGMENT } from '../src/protocol/sign-in.js';
import { listenForShortcuts } from './shortcuts.js';
import { keepAlerting } from './state/alerts.js';
import { onSignInElsewhere, signInFromLink } from './state/api.js';
import { listen, lookAgain } from './state/changes.js';
import { followTeam } from './state/team.js';
import { App } from './views/app.js';

await signInFromLink();
render(<App />, document.body);
followTeam();
keepAlerting();
listenForShortcuts();
void listen();

document.addEventListener('visibilitychange', () => document.hidden || lookAgain());
onSignInElsewhere(() => location.reload());
// A page that the browser kept for its Back button has missed any sign-out.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
// A link that is pasted into this tab changes only the fragment.
addEventListener('hashchange', () => location.hash.startsWith(SIGN_IN_FRAGMENT) && location.reload());
