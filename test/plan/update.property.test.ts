import fc from 'fast-check';
import { expect, test } from 'vitest';
import { autoscalingOf } from '../../src/plan/pool/live.js';
import { planUpdate } from '../../src/plan/update.js';
import { context, liveOf } from './live.js';

const some = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true });
const one = fc.constantFrom;
const words = fc.dictionary(one('a', 'b', 'team'), one('x', 'y', '007'), { noNullPrototype: true });
const containerd = some({
  writableCgroups: some({ enabled: fc.boolean() }),
  privateRegistryAccessConfig: one('1', '2').map((version) => ({
    enabled: true,
    certificateAuthorityDomainConfig: [
      {
        fqdns: ['b.test', 'a.test'],
        gcpSecretManagerCertificateConfig: { secretURI: `projects/p/secrets/ca/versions/${version}` },
      },
    ],
  })),
  registryHosts: fc
    .shuffledSubarray(['https://a.test', 'https://b.test'], { minLength: 1 })
    .map((hosts) => [{ server: 'docker.io', hosts: hosts.map((host) => ({ host, overridePath: false })) }]),
});
const pool = some({
  nodes: fc.integer({ min: 0, max: 5 }),
  machineType: one('n1-standard-2', 'n1-standard-8'),
  imageType: one('cos_containerd'),
  diskType: one('pd-ssd', 'pd-balanced'),
  diskSizeGb: one(50, 100),
  localSsds: fc.record(
    { count: fc.nat(2), mode: one('block', 'ephemeral', 'scsi') },
    { noNullPrototype: true },
  ),
  spot: fc.boolean(),
  taints: fc.shuffledSubarray(['role=db:NoSchedule', 'bare=:NoExecute', 'soft=x:PreferNoSchedule']),
  labels: words,
  metadata: words,
  autoscaling: one(false, { min: 0, max: 3 }, { min: 1, max: 6 }, { totalMin: 0, totalMax: 9 }),
  imageStreaming: fc.boolean(),
  containerd,
  systemConfig: some({
    kubeletConfig: some({
      cpuManagerPolicy: one('static', 'none'),
      cpuCFSQuota: fc.boolean(),
      podPidsLimit: one(1024, 4096),
      imageMaximumGcAge: one('1h', '90s', '2m'),
    }),
    linuxConfig: some({
      sysctl: one({ 'net.core.somaxconn': '4096' }, { 'net.ipv4.tcp_rmem': '4096 87380 6291456' }),
      hugepageConfig: some({ hugepage_size2m: one(0, 512) }),
    }),
  }),
  accelerator: one({ type: 'nvidia-l4', count: 1 }, { type: 'nvidia-l4', count: 2, driverVersion: 'latest' }),
  surge: one(1, 3, 'all'),
});
const machine = { machineType: 'n1-standard-4' };
const pools = fc
  .tuple(pool, pool)
  .map(([db, web]) => ({ 'default-pool': {}, db: { ...machine, ...db }, web: { ...machine, ...web } }));
const settings = some({
  version: one('1.32', '1.33', 'latest'),
  channel: one('regular', 'rapid', 'none'),
  holdVersions: fc.boolean(),
  nodeLocations: one(['us-east1-b'], ['us-east1-c', 'us-east1-b']),
  network: one('ci'),
  ipRanges: one({ pods: '/21' }),
  serviceAccount: one('nodes@p.iam.gserviceaccount.com'),
  labels: words,
  metadata: words,
  imageStreaming: fc.boolean(),
  containerd,
  autoProvisioning: one(false, { maxCpu: 64, maxMemoryGb: 256 }),
});
const config = fc.tuple(settings, pools).map(([rest, pools]) => ({ ...rest, pools }));
const seeded = { seed: 3, numRuns: 400 };

test('the plan against the result of a config is empty, whatever GKE added and respelt', () => {
  fc.assert(
    fc.property(config, (wanted) => {
      expect(planUpdate(context, wanted, liveOf(wanted), { prune: true }).steps).toEqual([]);
    }),
    seeded,
  );
});

test('no plan shrinks a pool that is autoscaled and stays so', () => {
  let checked = 0;
  fc.assert(
    fc.property(config, pools, fc.integer({ min: 0, max: 9 }), (before, next, grownTo) => {
      const live = liveOf(before, { db: grownTo });
      const wasAutoscaled = autoscalingOf(live.cluster.nodePools[1]);
      const fixesTheSize = next.db.autoscaling === false && next.db.nodes !== undefined;
      fc.pre(Boolean(wasAutoscaled) && !fixesTheSize);
      const steps = planUpdate(context, { ...before, pools: next }, live, {
        replace: true,
        prune: true,
      }).steps;
      const sizes = steps.filter((step) => step.pool === 'db').flatMap((step) => step.sizeAfter ?? []);
      checked += sizes.length;
      for (const size of sizes) expect(size).toBe(grownTo);
    }),
    seeded,
  );
  expect(checked).toBeGreaterThan(50);
});
