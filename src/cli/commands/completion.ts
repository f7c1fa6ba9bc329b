import { Argument, type Command, Option } from 'commander';
import { SCRIPTS } from '../completion/scripts.js';
import type { Grammar } from '../completion/suggest.js';
import { print } from '../output.js';

export function define(command: Command, grammar: Grammar): void {
  command
    .description('print the script that completes commands, flags, agents and profiles in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--line <words...>', 'what the scripts call').hideHelp())
    .addHelpText(
      'after',
      `
Add one line to your shell's start-up file:
  ~/.bashrc                    eval "$(synapse completion bash)"
  ~/.zshrc, after compinit     eval "$(synapse completion zsh)"
  ~/.config/fish/config.fish   synapse completion fish | source`,
    )
    .action(async (shell: keyof typeof SCRIPTS, { line }: { line?: string[] }) => {
      if (!line) return print(SCRIPTS[shell]);
      const { suggest } = await import('../completion/suggest.js');
      // Each word comes behind one character, so that none is taken for a flag of this command.
      const { files, suggestions } = await suggest(
        line.map((word) => word.slice(1)),
        grammar,
      );
      const lines = suggestions.map(({ word, about }) => `${word}\t${about.replace(/\s+/g, ' ')}`);
      print([files ? 'files' : 'words', ...lines].join('\n'));
    });
}
