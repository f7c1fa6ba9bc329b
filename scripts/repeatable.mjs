// Reads from the contracts which operations a client may repeat. The build and the tests write the list into the client.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('../src/protocol/operations/index.ts', import.meta.url))],
  bundle: true,
  format: 'esm',
  write: false,
});
const { CONTRACTS } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
);

export const REPEATABLE = Object.keys(CONTRACTS).filter((name) => CONTRACTS[name].repeatable);
