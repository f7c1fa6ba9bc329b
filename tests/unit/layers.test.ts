import { expect, test } from 'vitest';
import { faultOf } from '../../scripts/check-layers.mjs';

test.each([
  ['src/hub/hub.ts', '../store/store.js', undefined],
  ['src/hub/hub.ts', './state/registry.js', undefined],
  ['src/hub/state/registry.ts', '../hub.js', 'hub/hub.ts does not lie below hub/state'],
  ['src/hub/delivery/retries.ts', '../routing/router.js', 'hub/routing does not lie below hub/delivery'],
  ['src/store/store.ts', '../hub/hub.js', 'hub does not lie below store'],
  ['src/hub/hub.ts', '../drivers/catalog.js', 'drivers does not lie below hub'],
  ['src/fresh/part.ts', '../model/task.js', 'fresh is not among the layers in scripts/check-layers.mjs'],
  ['src/model/task.ts', 'node:fs', 'model/ must also run in a browser'],
  ['web/app.tsx', '../src/model/task.js', undefined],
  ['web/app.tsx', '../src/system/home.js', 'that is not for the browser'],
])('%s importing %s: %s', (file, specifier, fault) => {
  expect(faultOf(file, specifier)).toBe(fault);
});
