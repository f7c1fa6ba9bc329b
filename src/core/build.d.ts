/** The package's version, filled in by the build. */
declare const SYNAPSE_VERSION: string;

declare module '*.sql' {
  const text: string;
  export default text;
}
