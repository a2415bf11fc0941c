// Plays one seed in a sandbox of its own. Every verdict comes from the sandbox's state and request log.
import { poll } from '../../src/process/wait.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { type Ending, runCommand } from './command.js';
import { argumentsOf, hasDoneItsJob, oursIn } from './jobs.js';
import { type Act, describeAct, NAME, type Scenario, scenarioOf } from './scenario.js';
import { seedDisk } from './seeding.js';
import { seedStrangers } from './strangers.js';
import { claim, loadBalancer, storageClass } from './workloads.js';

export interface Report {
  summary: string;
  violations: string[];
  transcript: string[];
}

interface Stage extends Omit<Report, 'summary'> {
  sandbox: TestSandbox;
  scenario: Scenario;
}

const PATIENCE = { timeoutMs: 240_000, maxIntervalMs: 500 };
/** Under these the Kubernetes API may be unreadable, and then nothing can know its volumes and Services. */
const BLINDING = ['api-outage', 'login-expired', 'token-expired'];

export async function liveThrough(seed: number): Promise<Report> {
  const scenario = scenarioOf(seed);
  const { acts, controlPlane, locations } = scenario;
  const sandbox = await startSandbox({ controlPlanes: controlPlane });
  const stage: Stage = { sandbox, scenario, violations: [], transcript: [] };
  try {
    const checkStrangers = await seedStrangers(sandbox, locations[0] ?? '');
    await sandbox.configure({ operationSeconds: 0.8, variation: 0.9, seed });
    for (const act of acts) await playUntilDone(stage, act);
    const left = await leftovers(stage);
    if (left.length > 0) await play(stage, { verb: 'gc', faults: [] });
    stage.violations.push(...(await leftovers(stage)), ...(await checkBalancersAndRetained(stage)));
    stage.violations.push(...(await checkStrangers()));
  } catch (error) {
    stage.violations.push(String(error));
  } finally {
    await sandbox.stop();
  }
  const calls = stage.transcript.join('\n').match(/\$ gcloud /g)?.length ?? 0;
  const summary = `${acts.map(describeAct).join(', ')}; ${calls} gcloud calls${controlPlane ? ', control plane' : ''}`;
  return { summary, violations: stage.violations, transcript: stage.transcript };
}

/** A command that met trouble may fail. Run again in peace, it must succeed. */
async function playUntilDone(stage: Stage, act: Act): Promise<void> {
  const { verb, faults } = act;
  const { exitCode, killed } = await play(stage, act);
  const { clusters } = oursIn(await stage.sandbox.state());
  if (verb === 'run') {
    // gc is the last resort, for a run whose own cleanup met a fault.
    const excused = faults.length > 0 && (killed || exitCode === 15);
    if (clusters.length > 0 && !excused) stage.violations.push('run left its cluster to gc');
  } else if (exitCode !== 0) {
    await play(stage, { verb, faults: [] });
  }
  if (verb === 'deploy') await addVolumes(stage);
}

async function play(stage: Stage, act: Act): Promise<Ending> {
  const { sandbox, scenario, violations, transcript } = stage;
  const { verb, faults, kill } = act;
  for (const fault of faults) await sandbox.fault(fault);
  const args = argumentsOf(verb, scenario);
  const ending = await runCommand(sandbox, args, { kill });
  const { exitCode, killed, stdout, stderr } = ending;
  transcript.push(
    `>>> ${describeAct(act)}: gketest ${args.join(' ')}`,
    stderr,
    stdout,
    `<<< exit ${exitCode}`,
  );
  violations.push(...ending.violations);
  if (exitCode === 0 && !hasDoneItsJob(verb, scenario, await sandbox.state(), sandbox.folder)) {
    violations.push(`${verb} exited 0 without having done its job`);
  }
  if (exitCode !== 0 && !killed && faults.length === 0)
    violations.push(`${verb} exited ${exitCode} with no fault`);
  await sandbox.clearFaults();
  // Stands for the `gcloud auth login` that the error asks for.
  if (faults.some(({ kind }) => kind === 'login-expired')) {
    await sandbox.gcloud(['config', 'config-helper', '--force-auth-refresh']);
  }
  // After a kill, the next command meets the operations that are still running.
  if (exitCode === 0 || verb === 'run') {
    await poll({ what: 'operations to end', ...PATIENCE }, async () => {
      return (await sandbox.operations()).find(({ status }) => status !== 'DONE')?.name;
    });
  }
  return ending;
}

/** Gives the cluster something to leave behind. */
async function addVolumes({ sandbox, scenario }: Stage): Promise<void> {
  const run = oursIn(await sandbox.state()).clusters[0]?.resourceLabels?.['gketest-run'];
  if (!run) throw new Error('deploy made no cluster');
  if (!scenario.controlPlane) {
    const wanted = scenario.acts.some(({ faults }) =>
      faults.some(({ request }) => request?.includes('Disk')),
    );
    if (wanted || scenario.secondPool)
      await seedDisk(sandbox, 'pvc-ours', { labels: { 'gketest-run': run } });
    return;
  }
  const classes = [storageClass('plain'), storageClass('retained', { reclaimPolicy: 'Retain' })];
  const items = [...classes, claim('plain'), claim('retained'), loadBalancer('web')];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await poll({ what: 'volumes', ...PATIENCE }, async () => {
    const state = await sandbox.state();
    if (oursIn(state).disks.length === 2 && state.loadBalancers.length === 1) return undefined;
    return (await sandbox.gketest(['kubectl', NAME, '--', 'apply', '-f-'], { input })).stderr;
  });
}

function isRetained({ description }: { description: string }): boolean {
  return description.includes('"retained"');
}

async function leftovers({ sandbox }: Stage): Promise<string[]> {
  const { clusters, disks } = oursIn(await sandbox.state());
  return [...clusters, ...disks.filter((disk) => !isRetained(disk))].map(
    ({ name }) => `${name} was left behind`,
  );
}

async function checkBalancersAndRetained({
  sandbox,
  scenario: { controlPlane, acts },
}: Stage): Promise<string[]> {
  const blinded = acts.some(({ faults }) => faults.some(({ kind }) => BLINDING.includes(kind)));
  if (!controlPlane || acts[0]?.verb !== 'deploy' || blinded) return [];
  const state = await sandbox.state();
  return [
    ...state.loadBalancers.map(({ service }) => `the load balancer of ${service} was left behind`),
    ...(state.disks.some(isRetained) ? [] : ["a Retain volume's disk was deleted"]),
  ];
}
