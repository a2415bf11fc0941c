// What gketest and its sandbox take for true, although GKE's documentation does not say so.
import { setTimeout as sleep } from 'node:timers/promises';
import { exists, gcloud, location, name, nodes, ON_CLUSTER, operations } from './cloud.js';
import { gketest } from './gketest.js';
import { assume } from './report.js';

const AUTOSCALER_MS = process.env.GKETEST_SANDBOX === '1' ? 5000 : 300_000;
const SPARE_POOLS = [1, 2, 3, 4, 5, 6].map((n) => `spare-${n}`);

const pools = (verb, pool, ...flags) =>
  gcloud('container', 'node-pools', verb, pool, ...ON_CLUSTER, ...flags);
/** A restart changes the one, and a new machine the other. */
const lives = async (pool) =>
  (await nodes(pool))
    .map(({ metadata, status }) => `${metadata.uid} ${status.nodeInfo.bootID}`)
    .sort()
    .join();
const secondsOf = ({ startTime, endTime }) => (Date.parse(endTime) - Date.parse(startTime)) / 1000;

export function aboutDisk(disk) {
  const { labels = {}, description = '' } = disk;
  return assume(
    "A new volume's disk has the label `cluster-id-gke-io`, and a description that names its driver",
    async () => [
      'cluster-id-gke-io' in labels && description.includes('storage.gke.io/created-by'),
      `labels: ${Object.keys(labels).join(', ') || 'none'}; description: ${description}`,
    ],
  );
}

export function aboutLabels() {
  return assume('A label write ends within a minute and restarts no node', async () => {
    const before = await lives('work');
    await gketest(['extend', '--ttl', '7h']);
    const [write] = (await operations('UPDATE_CLUSTER')).sort((a, b) =>
      b.startTime.localeCompare(a.startTime),
    );
    const same = (await lives('work')) === before;
    return [same && secondsOf(write) < 60, `${secondsOf(write)} s; ${same ? 'the same' : 'other'} nodes`];
  });
}

export function aboutStreaming() {
  return assume("Turning on a pool's image streaming recreates its nodes", async () => {
    const api = 'containerfilesystem.googleapis.com';
    const enabled = await gcloud('services', 'list', '--enabled', `--filter=config.name=${api}`);
    if (enabled.length === 0) return [undefined, `${api} is not enabled`];
    const before = await lives('work');
    await pools('update', 'work', '--enable-image-streaming');
    const same = (await lives('work')) === before;
    return [!same, `${same ? 'the same' : 'other'} nodes afterwards`];
  });
}

/** On pools without nodes, which cost nothing. */
export async function aboutPools() {
  await assume('A cluster takes five pool operations at once', async () => {
    const creates = await Promise.allSettled(
      SPARE_POOLS.map((pool) => pools('create', pool, '--num-nodes=0', '--disk-size=20')),
    );
    const spans = (await operations('CREATE_NODE_POOL')).map(({ startTime, endTime }) =>
      [startTime, endTime].map(Date.parse),
    );
    const most = Math.max(...spans.map(([at]) => spans.filter(([from, to]) => from <= at && at < to).length));
    const refusal = creates.find(({ reason }) => reason)?.reason.stderr;
    // Without a refusal, fewer may only mean that the first had ended before the last was sent.
    return [
      most >= 5 || (refusal && false),
      `${most} of ${SPARE_POOLS.length} creates ran at once. ${refusal ?? ''}`,
    ];
  });
  await assume('A surge of more than 20 nodes is refused', () =>
    pools('update', 'spare-1', '--max-surge-upgrade=21', '--max-unavailable-upgrade=0').then(
      () => [false, '21 was accepted'],
      ({ stderr }) => [/surge/i.test(stderr) || undefined, stderr],
    ),
  );
  await assume('The autoscaler does not grow a pool just to reach its minimum', async () => {
    await pools('update', 'spare-2', '--enable-autoscaling', '--min-nodes=1', '--max-nodes=1');
    await sleep(AUTOSCALER_MS);
    const { length } = await nodes('spare-2');
    return [length === 0, `${length} nodes after ${AUTOSCALER_MS / 1000} s with a minimum of 1`];
  });
}

export function aboutSubnet({ subnetwork }) {
  return assume('GKE deletes a subnet that it made with the cluster', async () => {
    const region = location.replace(/-[a-z]$/, '');
    const left = await exists('networks subnets', subnetwork, `--region=${region}`);
    const remedy = `gcloud compute networks subnets delete ${subnetwork} --region=${region}`;
    return [!left, left ? `it outlived ${name}. Remove it: ${remedy}` : `${subnetwork} is gone`];
  });
}

export async function aboutTheRest() {
  const beyond = {
    'Autopilot refuses every pool call in the same words, and hides its instance groups':
      'needs an Autopilot cluster',
    'With private nodes, the control plane reaches only ports 443 and 10250':
      'needs private nodes and a webhook',
    'The API takes 3,000 requests a minute': "would use up the project's quota",
  };
  for (const [assumption, why] of Object.entries(beyond))
    await assume(assumption, async () => [undefined, why]);
}
