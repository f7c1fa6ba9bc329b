#!/usr/bin/env node
// The `synapse` command. It holds the quick commands itself, as CommonJS in one file, which Node loads in a fraction
// of the time of ES modules. Every other command comes from the full build beside it.
import { pathToFileURL } from 'node:url';

if (SYNAPSE_QUICK_COMMANDS.includes(process.argv[2] ?? '')) void import('./main.js');
else void import(pathToFileURL(`${__dirname}/commands.js`).href);
