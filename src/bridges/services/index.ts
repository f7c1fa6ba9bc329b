export { forwardEscalations } from './escalations.js';
export { issuePrompt } from './github.js';
export { sendLine } from './line.js';
