import { importTypeScript } from '../support/run-typescript.js';

const { soak } = await importTypeScript(new URL('soak.ts', import.meta.url));
process.exitCode = await soak(process.argv.slice(2));
