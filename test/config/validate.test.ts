import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadConfig, resolveConfig } from '../../src/config/load.js';
import { load, refusal, SEEDED, workspace } from './workspace.js';

const UBUNTU_STREAMING = 'imageStreaming: true\npools: {db: {imageType: ubuntu_containerd}}\n';

test('every fault is listed at once, by file, line and key', async () => {
  const content = `zone: us-east1-b
ttl: 12
machineType: e2-medium
gcloudFlags: [--labels=team=db]
pools:
  DB:
    nodse:
    taints:
      - a=b:NoSchedule
      - role=db
  loader: {nodes: 1, nodes: 2}
addons:
  a: {kubectl: [version], after: [b, crd]}
  b: {kubectl: [version], after: [a]}
  crds: {manifest: [x]}
`;
  expect(await refusal(load(content, { env: { GKETEST_LOCATION: 'moon' } }))).toMatchInlineSnapshot(`
    "The config has 12 faults:
      gketest.yaml:1: zone: is not a known key. Did you mean location?
      gketest.yaml:2: ttl: "12" has no unit. Write 12s, 12m or 12h.
      gketest.yaml:3: machineType: is a setting of a pool. Move it under pools.default-pool, or under another pool.
      gketest.yaml:4: gcloudFlags: --labels is set by gketest. Use the key labels instead.
      gketest.yaml:6: pools.DB: "DB" is not a pool name. Use up to 40 lower-case letters, digits and dashes, starting with a letter, such as db.
      gketest.yaml:7: pools.DB.nodse: is not a known key. Did you mean nodes?
      gketest.yaml:10: pools.DB.taints[1]: "role=db" has no effect. Write role=db:NoSchedule.
      gketest.yaml:11: pools.loader.nodes: is given twice, first on line 11. Keep one, or join the two.
      gketest.yaml:13: addons.a.after: "crd" is not an add-on. Did you mean crds?
      gketest.yaml:13: addons.a.after: makes a cycle, so none could start: a after b after a. Remove one link.
      gketest.yaml:15: addons.crds.manifest: must be a single value, but is a list. If it is text, put it in quotes.
      GKETEST_LOCATION: location: "moon" is not a zone or region. Write a zone like us-east1-b or a region like us-east1."
  `);
});

test.each([
  ['pools: [{name: db}]', 'pools: must be a map, but is a list. Make each name a key'],
  ['pools: {default-pool: false}', 'cannot be dropped'],
  ['pools: {db: 3}', 'like {nodes: 3}'],
  ['pools: {db: {machine_type: x}}', 'Did you mean machineType?'],
  ['pools: {db: {nodes: -1}}', 'out of range'],
  ['pools: {db: {nodes: 1.5}}', 'not a whole number'],
  ['pools: {db: {diskSizeGb: 100MB}}', 'whole gigabytes'],
  ['pools: {db: {surge: 21}}', '1 to 20, or all'],
  ['pools: {db: {localSsds: {mode: scsi}}}', 'localSsds.count: is missing'],
  ['pools: {db: {labels: {role: a b}}}', 'labels.role: "a b" is not a label value'],
  ['pools: {db: {taints: [a=b:NoSchedule, a=c:NoExecute]}}', 'one key twice'],
  ['pools: {db: {allowedPods: [app=agent]}}', 'Write {app: agent}'],
  ['pools: {db: {bootstrap: gone.sh}}', 'gone.sh does not exist'],
  ['pools: {db: {autoscaling: true}}', 'Give its limits'],
  ['pools: {db: {autoscaling: {max: 3}}}', 'Give min and max'],
  ['pools: {db: {autoscaling: {min: 1, totalMax: 3}}}', 'mixes limits'],
  ['pools: {db: {autoscaling: {totalMin: 4, totalMax: 3}}}', 'above its maximum'],
  ['imageStreaming: true\npools: {db: {imageType: windows_ltsc_containerd}}', 'cannot stream images. Use'],
  [`${UBUNTU_STREAMING}version: 1.34`, 'before version 1.35.0-gke.1403000. Ask for'],
  [UBUNTU_STREAMING, 'before version 1.35.0-gke.1403000'],
  [`${UBUNTU_STREAMING}version: latest`, 'before version 1.35.0-gke.1403000'],
  [`${UBUNTU_STREAMING}version: 1.35.0-gke.1402999`, 'before version 1.35.0-gke.1403000'],
  ['labels: {gketest-expires: never}', 'is reserved'],
  ['labels: {Team: db}', 'like team'],
  [`labels: {${Array.from({ length: 61 }, (_, n) => `l${n}: x`)}}`, 'Remove 1.'],
  [`endpoint: dns\nlabels: {${Array.from({ length: 60 }, (_, n) => `l${n}: x`)}}`, 'sets 5. Remove 1.'],
  ['metadata: {startup-script: x}', "reserved by GKE. Put the script in a pool's bootstrap"],
  ['metadata: {a.b: x}', 'not a metadata key'],
  ['metadata: {a: {file: gone}}', 'gone does not exist'],
  ['ipRanges: {pods: 10.8.1.0/21}', 'Write 10.8.0.0/21'],
  ['ipRanges: {pods: 10.8.0.0/21, services: 10.8.4.0/24}', 'overlaps ipRanges.pods'],
  ['location: us-east1\npools: {db: {nodeLocations: [us-west1-a]}}', 'outside the region of us-east1'],
  ['location: [us-east1-b, us-east1-c]\nnodeLocations: [us-east1-b]', 'lacks us-east1-c'],
  ['nodeLocations: [us-east1]', 'is a region'],
  ['gcloudFlags: [-z, us-east1-b]', '-z is set by gketest. Use the key location'],
  ['gcloudFlags: [--num-nodes 3]', 'Use the key pools.default-pool.nodes'],
  ['pools: {db: {gcloudFlags: [--no-enable-autoscaling]}}', 'Use the key pools.db.autoscaling'],
  ['channel: none\ngcloudFlags: [--enable-autorepair]', 'because of the key channel'],
  ['gcloudFlags: [--no-async]', 'how gketest talks to gcloud'],
  ['gcloudFlags: [--flags-file=x]', 'would hide flags'],
  ['gcloudFlags: [other-cluster]', 'is not a flag'],
  ['gcloudFlags: [--]', 'is not a flag'],
  ['gcloudFlags: [--logging=SYSTEM,WORKLOAD]', 'quote it: "--logging=SYSTEM,WORKLOAD"'],
  ['gcloudFlags: --tags=a --labels=b=c', 'followed by another flag'],
  [
    'tags: a\npools: {db: {gcloudFlags: --tags=b}}',
    '--tags is already set by gketest, because of the key tags',
  ],
  [
    'workloadIdentity: false\ngcloudFlags: --workload-pool=p.svc.id.goog',
    'because of the key workloadIdentity',
  ],
  ['telemetry: false\ngcloudFlags: --logging=SYSTEM', 'because of the key telemetry'],
  ['pools: {db: {gcloudFlags: --node-version=1.33}}', 'Use the key pools.db.version'],
  ['pools: {db: {gcloudFlags: --service-account=a@p.test}}', 'Use the key pools.db.serviceAccount'],
  ['authorizedNetworks: []', 'write false to let every address in'],
  ['scopes: cloud-platfrom', 'is not a scope'],
  ['dualStack: true\ndataplaneV2: false', 'needs Dataplane V2'],
  ['stock: {size: 2}', 'stock.name: is missing'],
  ['stock: {name: e2e}\nwaitFor: none', 'stock: cannot go with waitFor: none'],
  ['stock: {name: e2e}\nclusters: {a: }', 'stock: cannot go with clusters'],
  ['clusters: [east, west]', 'clusters: must be a map'],
  ['clusters: {East_1: {}}', 'such as east-1'],
  ['firewall: {game: {allow: udp}}', 'firewall.game.from: is missing'],
  ['firewall: {game: {allow: udp, from: []}}', 'firewall.game.from: is empty'],
  ['firewall: {game: {allow: "udp:8000-7000", from: 0.0.0.0/0}}', 'not a protocol with ports'],
  ['authorizedNetworks: [203.0.113.7/24]', 'Write 203.0.113.0/24, or 203.0.113.7/32'],
  ['gkeAddons: {NodeLocalDns: true}', 'Did you mean NodeLocalDNS?'],
  ['waitForCapacity: 20M', 'minutes or months'],
  ['autopilot: true\nlocation: us-east1-b', 'us-east1-b is a zone. Write us-east1'],
  ['autopilot: true\npools: {db: {}}', 'pools.db: cannot apply to an Autopilot cluster'],
  ['autopilot: true\npools: {default-pool: {bootstrap: .}}', 'no privileged pods'],
  ['autopilot: true\ntelemetry: false', 'telemetry: cannot apply'],
  ['pools: {db: {machineType: e2-medium, localSsds: 1}}', 'e2-medium takes no local SSDs'],
  ['pools: {db: {machineType: c3-standard-8, localSsds: 1}}', 'ends in -lssd'],
  ['pools: {db: {machineType: n2-standard-8, accelerator: {type: nvidia-l4}}}', 'takes no GPU'],
  ['addons: {a: }', 'installs nothing'],
  ['addons: {a: {kubectl: [version], manifest: .}}', 'has manifest and kubectl'],
  ['addons: {a: {manifest: ., values: {}}}', 'only for a chart'],
  ['addons: {a: {manifest: "http://example.com/a.yaml"}}', 'is a URL, but not a valid https:// one'],
  ['addons: {a: {chart: bitnami/redis}}', 'add repo'],
  ['addons: {a: {chart: --debug, repo: "https://example.com"}}', 'bare name'],
  ['addons: {a: {kubectl: get nodes}}', 'must be a list'],
  ['addons: {a: {kubectl: [delete, ns, x, --context=prod]}}', 'another cluster'],
  ['pools: {db: {systemConfig: {kubeletConfig: {cpuCfsQuota: true}}}}', 'Did you mean cpuCFSQuota?'],
  ['containerd: {registryHosts: [{server: "*.io"}]}', 'without wildcards'],
])('%j is refused: %s', async (content, message) => {
  const refused = await refusal(load(content));
  expect(refused).toContain(message);
  expect(refused).toMatch(/^gketest\.yaml:\d: [^\n]+$/);
});

test('what is at the edge of a rule is accepted', async () => {
  const config = await load(`holdVersions: true
ttl: never
channel: none
gcloudFlags: [--no-shielded-secure-boot, --tags, "a b", --scopes gke-default, --enable-ip-alias]
pools: {default-pool: {nodes: 0}, constructor: {surge: ALL, autoscaling: {min: 0, max: 1}}}`);
  expect(config.gcloudFlags).toEqual([
    '--no-shielded-secure-boot',
    '--tags=a b',
    '--scopes=gke-default',
    '--enable-ip-alias',
  ]);
  expect(config.pools).toEqual({
    'default-pool': { nodes: 0 },
    constructor: { surge: 'all', autoscaling: { min: 0, max: 1 } },
  });
});

test.each(['1.35', '1.35.0', '1.35.0-gke.1403000', '1.36'])(
  'Ubuntu may stream images with version %j',
  async (version) => {
    expect((await load(`${UBUNTU_STREAMING}version: ${version}`)).imageStreaming).toBe(true);
  },
);

test('a metadata value is measured in bytes, and refused with its size, the limit and a pointer', async () => {
  const cwd = workspace({
    'gketest.yaml': `metadata:\n  fits: ${'x'.repeat(32_768)}\n  wide: ${'é'.repeat(20_480)}\n  read: {file: big}`,
    big: 'x'.repeat(200_000),
  });
  const [, ...faults] = (await refusal(loadConfig({ cwd, env: {} }))).split('\n');
  expect(faults).toEqual([
    expect.stringMatching(/:3: metadata.wide: is 40960 bytes.*32 KB.*bootstrap/),
    expect.stringMatching(/:4: metadata.read.file: .*big is 200000 bytes/),
  ]);
});

test("the metadata total counts the cluster's and a pool's together, and a replaced value once", async () => {
  const ten = (prefix: string): Record<string, string> =>
    Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`${prefix}${n}`, 'x'.repeat(30_000)]));
  const pools = { same: { metadata: ten('a') }, more: { metadata: ten('b') } };
  expect(await refusal(resolveConfig({ metadata: ten('a'), pools }, { env: {} }))).toMatch(
    /^config: pools.more.metadata: is 600040 bytes in all.*512 KB/,
  );
});

test('no value that reaches a command line can start a flag or add to a list of them', async () => {
  const keys = ['project', 'location', 'version', 'network', 'subnetwork', 'serviceAccount', 'ipRanges.pods'];
  const poolKeys = ['machineType', 'imageType', 'diskType', 'accelerator.type', 'labels.a', 'taints'];
  const key = fc.constantFrom(...keys, ...poolKeys.map((name) => `pools.db.${name}`));
  const value = fc.constantFrom(
    '--async',
    '-q',
    'a --async',
    'a,b=c',
    'a;id',
    '$(id)',
    '`id`',
    'a\nb',
    '^|^a',
  );
  const property = fc.asyncProperty(key, value, async (path, text) => {
    expect(await refusal(load('', { sets: [`${path}=${text}`] }))).toContain(`--set: ${path}`);
  });
  await fc.assert(property, SEEDED);
});

test('flags that have gained a key still work without it', async () => {
  const gcloudFlags =
    `--workload-pool=p.svc.id.goog --enable-private-nodes --enable-ip-alias --enable-dataplane-v2
    --enable-master-authorized-networks --gateway-api=standard --stack-type=ipv4-ipv6 --addons=NodeLocalDNS
    --logging=NONE --no-enable-managed-prometheus --tags=a --scopes=pubsub`.split(/\s+/);
  const config = {
    gcloudFlags,
    pools: { 'default-pool': {}, db: { tags: ['b'], gcloudFlags: ['--scopes=pubsub'] } },
  };
  expect(await load(JSON.stringify(config))).toEqual(config);
});
