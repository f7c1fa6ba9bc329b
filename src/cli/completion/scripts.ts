import bash from './synapse.bash';
import fish from './synapse.fish';
import zsh from './synapse.zsh';

/**
 * Each hands the words up to the cursor to `synapse completion <shell> --line`. The answer is a line that says whether
 * files fit too, and then a line for each word and its description. No script evaluates what it gets.
 */
export const SCRIPTS = { bash, zsh, fish };
