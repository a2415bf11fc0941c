// The life cycle against a real project, or with --sandbox against the sandbox.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { importTypeScript } from '../support/run-typescript.js';
import { configured, gketest, pathOf } from './gketest.js';
import { startReport } from './report.js';

const NOT_FOUND = 13;
const { project, zone, sandbox, report } = parseArgs({
  options: {
    project: { type: 'string' },
    zone: { type: 'string' },
    sandbox: { type: 'boolean' },
    report: { type: 'string', default: 'gke-report.md' },
  },
}).values;

if (!project && !sandbox) {
  console.error(
    'This creates a cluster that costs money, so name its project: npm run test:gke -- --project ID [--zone ZONE]',
  );
  console.error('To run the same suite offline: npm run test:gke -- --sandbox');
  process.exit(2);
}

const { makeScratch, removeScratch } = await importTypeScript(
  new URL('../support/scratch.ts', import.meta.url),
);
const home = sandbox ? makeScratch() : undefined;
const env = {
  GKETEST_SANDBOX: sandbox ? '1' : '0',
  GKE_SUITE_REPORT: resolve(report),
  ...(home && { GKETEST_HOME: home }),
};
const options = { env, reject: false, stdout: 'inherit' };
const cluster = [
  `gketest-suite-${randomBytes(3).toString('hex')}`,
  ...(zone ? ['--zone', zone] : []),
  ...(project ? ['--project', project] : []),
];
const where = sandbox ? 'the sandbox, not GKE' : `GKE, in project ${project}`;

startReport(report, where);
// Ctrl-C reaches `run` too, which cleans up.
process.on('SIGINT', () => {});
const run = await configured('run', [...cluster, '--', process.execPath, pathOf('suite.js')], options);
const gone = (await gketest(['status', ...cluster], { ...options, stderr: 'ignore' })).exitCode === NOT_FOUND;
if (home) {
  await gketest(['sandbox', 'stop'], options);
  await removeScratch(home);
}
console.log(`\n${readFileSync(report, 'utf8')}\nThat report is in ${report}.`);
console.log(
  `The suite ${run.exitCode === 0 ? 'passed' : 'failed'} on ${where}. The cluster ${gone ? 'is gone' : 'may remain'}.`,
);
process.exitCode = run.exitCode === 0 && gone ? 0 : 1;
