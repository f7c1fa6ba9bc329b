// Bundles the dashboard into dist/web. Every file but the page has a hash in its name, so browsers may keep it.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = new URL('..', import.meta.url);

export const { metafile } = await build({
  absWorkingDir: fileURLToPath(root),
  entryPoints: ['web/main.tsx'],
  outdir: 'dist/web/assets',
  publicPath: '/assets',
  entryNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox121', 'safari17.5'],
  loader: { '.svg': 'file' },
  metafile: true,
  logLevel: 'warning',
});

const [script, { cssBundle }] = Object.entries(metafile.outputs).find(([, out]) => out.entryPoint === 'web/main.tsx');
const [icon] = Object.entries(metafile.outputs).find(
  ([path, out]) => path.endsWith('.svg') && out.inputs['web/icon.svg'],
);
const served = (path) => path.replace('dist/web', '');
const page = readFileSync(new URL('web/index.html', root), 'utf8');
writeFileSync(
  new URL('dist/web/index.html', root),
  page
    .replace('./main.tsx', served(script))
    .replace('./main.css', served(cssBundle))
    .replace('./icon.svg', served(icon)),
);
