// The life cycle against a real project, or with --sandbox against the sandbox.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { CONFIG, gketest } from './gketest.js';

const NOT_FOUND = 13;
const { project, zone, sandbox } = parseArgs({
  options: {
    project: { type: 'string' },
    zone: { type: 'string', default: 'us-east1-b' },
    sandbox: { type: 'boolean' },
  },
}).values;

if (!project && !sandbox) {
  console.error(
    'This creates a cluster that costs money, so name its project: npm run test:gke -- --project ID [--zone ZONE]',
  );
  console.error('To run the same suite offline: npm run test:gke -- --sandbox');
  process.exit(2);
}

const home = sandbox ? mkdtempSync(join(tmpdir(), 'gketest-')) : undefined;
const env = { GKETEST_SANDBOX: sandbox ? '1' : '0', ...(home && { GKETEST_HOME: home }) };
const options = { env, reject: false, stdout: 'inherit' };
const cluster = [
  `gketest-suite-${randomBytes(3).toString('hex')}`,
  '--zone',
  zone,
  ...(project ? ['--project', project] : []),
];
const suite = fileURLToPath(new URL('suite.js', import.meta.url));

// Ctrl-C reaches `run` too, which cleans up.
process.on('SIGINT', () => {});
const run = await gketest(['run', ...cluster, '-f', CONFIG, '--', process.execPath, suite], options);
const gone = (await gketest(['status', ...cluster], { ...options, stderr: 'ignore' })).exitCode === NOT_FOUND;
if (home) {
  await gketest(['sandbox', 'stop'], options);
  rmSync(home, { recursive: true, force: true });
}
const where = sandbox ? 'the sandbox, not GKE' : `GKE, in project ${project}`;
console.log(
  `The suite ${run.exitCode === 0 ? 'passed' : 'failed'} on ${where}. The cluster ${gone ? 'is gone' : 'may remain'}.`,
);
process.exitCode = run.exitCode === 0 && gone ? 0 : 1;
