import { importTypeScript } from '../support/run-typescript.js';

const { bench } = await importTypeScript(new URL('bench.ts', import.meta.url));
await bench(process.argv.slice(2));
