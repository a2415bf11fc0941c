// Many things at once: correct results, from a bounded number of gcloud processes.
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { sleep } from '../../src/process/wait.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { runCommand } from './command.js';
import type { Report } from './seed.js';
import { namesIn, ownLabels, seedDisk } from './seeding.js';

/** What one gketest process allows itself: 8 calls, and 6 that only wait. */
const GCLOUD_LIMIT = 14;
const LOCATIONS = ['us-east1-b', 'us-east1-c', 'us-central1-a', 'europe-west1'];
const project = `crowd-${process.pid}`;

/** Each gcloud is a process group, since its launcher script starts other programs. */
async function gcloudGroups(): Promise<Set<number>> {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pgid=,args='], { lines: true });
  const lines = stdout.filter((line) => line.includes('gcloud') && line.includes(`--project=${project} `));
  return new Set(lines.map((line) => Number.parseInt(line, 10)));
}

/** Counts the project's gcloud processes in the system's own table while `work` runs. */
async function withPeak<T>(work: Promise<T>): Promise<{ result: T; peak: number }> {
  const ended = work.then(() => true);
  let peak = 0;
  let earlier = new Set<number>();
  do {
    // One scan can show both a process and its successor. Those in two scans in a row did run together.
    const groups = await gcloudGroups();
    peak = Math.max(peak, [...groups].filter((group) => earlier.has(group)).length);
    earlier = groups;
  } while (!(await Promise.race([ended, sleep(250)])));
  return { result: await work, peak };
}

async function inSandbox(work: (sandbox: TestSandbox) => Promise<Report>): Promise<Report> {
  const sandbox = await startSandbox({ controlPlanes: false });
  return work(sandbox).finally(() => sandbox.stop());
}

function failing(checks: Record<string, boolean>): string[] {
  return Object.keys(checks)
    .filter((text) => !checks[text])
    .map((text) => `expected: ${text}`);
}

export function runsAtOnce(count: number): Promise<Report> {
  return inSandbox(async (sandbox) => {
    await sandbox.configure({ operationSeconds: 3 });
    const started = Date.now();
    const runs = Array.from({ length: count }, (_, index) => {
      const command = ['sh', '-c', `echo "$GKETEST_CLUSTER"; exit ${index % 2}`];
      return runCommand(sandbox, ['run', '--project', project, '--set', 'waitFor=none', '--', ...command]);
    });
    const { result: endings, peak } = await withPeak(Promise.all(runs));
    const created = (await sandbox.operations()).filter(
      ({ operationType }) => operationType === 'CREATE_CLUSTER',
    );
    const seen = endings.map(({ stdout }) => stdout).sort();
    const checks = {
      "each run exits with its command's code": endings.every(
        ({ exitCode }, index) => exitCode === index % 2,
      ),
      'each run has a cluster of its own':
        new Set(seen).size === count && isDeepStrictEqual(seen, created.map(({ cluster }) => cluster).sort()),
      'no cluster is left': (await namesIn(sandbox, project)).clusters.length === 0,
      [`at most ${GCLOUD_LIMIT} gcloud processes for each run`]: peak > 0 && peak <= GCLOUD_LIMIT * count,
    };
    return {
      summary: `${Math.round((Date.now() - started) / 1000)}s, at most ${peak} gcloud processes`,
      violations: [...endings.flatMap(({ violations }) => violations), ...failing(checks)],
      transcript: endings.map(({ stderr }) => stderr),
    };
  });
}

/** `count` expired clusters, some with a disk, among a tenth as many that must stay. */
export function gcOverMany(count: number): Promise<Report> {
  return inSandbox(async (sandbox) => {
    const seed = async (prefix: string, hours: number, index: number): Promise<void> => {
      const name = `${prefix}-${index}`;
      const place = {
        project,
        location: LOCATIONS[index % LOCATIONS.length],
        labels: ownLabels(name, hours),
      };
      await sandbox.seedCluster(name, place);
      if (index % 20 === 0) await seedDisk(sandbox, name, place);
    };
    await Promise.all(Array.from({ length: Math.ceil(count / 10) }, (_, index) => seed('living', 24, index)));
    const living = await namesIn(sandbox, project);
    await Promise.all(Array.from({ length: count }, (_, index) => seed('expired', -1, index)));
    await sandbox.configure({ operationSeconds: 10 });
    const started = Date.now();
    const args = ['gc', '--disks', '--project', project, '--json'];
    const { result, peak } = await withPeak(runCommand(sandbox, args, { hangMs: 60 * 60_000 }));
    const checks = {
      'gc exits 0': result.exitCode === 0,
      'gc reports every expired cluster': JSON.parse(result.stdout || '{}').deleted?.length === count,
      'only the living clusters and their disks remain': isDeepStrictEqual(
        await namesIn(sandbox, project),
        living,
      ),
      [`at most ${GCLOUD_LIMIT} gcloud processes`]: peak > 0 && peak <= GCLOUD_LIMIT,
    };
    const calls = result.stderr.match(/\$ gcloud /g)?.length;
    return {
      summary: `${Math.round((Date.now() - started) / 1000)}s, ${calls} gcloud calls, at most ${peak} at once`,
      violations: [...result.violations, ...failing(checks)],
      transcript: [result.stderr, result.stdout],
    };
  });
}
