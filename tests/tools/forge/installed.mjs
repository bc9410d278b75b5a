import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

// What the script beside this one installs.
export const installed = fileURLToPath(new URL('../../../build/tools-forge/', import.meta.url));
export const load = createRequire(installed);
