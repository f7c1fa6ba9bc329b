/** The package's version, filled in by the build. */
declare const SYNAPSE_VERSION: string;

/** The commands that dist/synapse.cjs holds itself. */
declare const SYNAPSE_QUICK_COMMANDS: string[];

/** The operations whose contracts say `repeatable`. The build reads them, so that a client need not load zod. */
declare const SYNAPSE_REPEATABLE: string[];

declare module '*.sql' {
  const text: string;
  export default text;
}

declare module '*.bash' {
  const text: string;
  export default text;
}

declare module '*.zsh' {
  const text: string;
  export default text;
}

declare module '*.fish' {
  const text: string;
  export default text;
}
