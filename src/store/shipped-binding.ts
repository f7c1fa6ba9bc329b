// The build puts this in the place of @photostructure/sqlite, whose own entry turns on a trace of every statement.
// @ts-expect-error It has no types.
import loadPrebuild from 'node-gyp-build';
import { packageFile } from '../system/home.js';

export const { DatabaseSync } = loadPrebuild(packageFile('dist')) as typeof import('@photostructure/sqlite');
