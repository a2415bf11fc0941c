// What GKE replies for a cluster made from a config: with its own defaults, additions and spellings.
import { effectivePool } from '../../src/config/pool.js';
import { clusterReply } from '../../src/gcloud/replies.js';

export const NOW = Date.UTC(2027, 0, 5, 12);
export const VERSION = '1.34.2-gke.1300';
export const context = {
  project: 'p',
  track: 'ga',
  name: 'c',
  location: 'us-east1-b',
  inputsFolder: '/inputs',
  now: NOW,
} as const;

/** GKE leaves out false, zero and empty values. */
const sparse = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, item) =>
      (item === false && key !== 'cpuCfsQuota') || item === 0 || item === '' ? undefined : item,
    ),
  );

const GO_DURATIONS = { '1h': '1h0m0s', '90s': '1m30s', '2m': '2m0s' };

function systemSettings({ kubeletConfig = {}, linuxConfig } = {}) {
  const { cpuCFSQuota, podPidsLimit, imageMaximumGcAge, ...rest } = kubeletConfig;
  return {
    kubeletConfig: {
      maxParallelImagePulls: 2,
      ...rest,
      cpuCfsQuota: cpuCFSQuota,
      podPidsLimit: podPidsLimit && String(podPidsLimit),
      imageMaximumGcAge: GO_DURATIONS[imageMaximumGcAge],
    },
    linuxNodeConfig: linuxConfig && {
      sysctls: linuxConfig.sysctl,
      hugepages: { hugepageSize2m: linuxConfig.hugepageConfig?.hugepage_size2m },
    },
  };
}

const containerdOf = (settings) =>
  settings && JSON.parse(JSON.stringify(settings).replaceAll('secretURI', 'secretUri'));

function poolOf(config, name, zones) {
  const pool = effectivePool(config, name);
  const { localSsds, accelerator, autoscaling } = pool;
  const ssds = (mode) => (localSsds?.mode === mode ? { localSsdCount: localSsds.count } : undefined);
  const taints = [...(pool.taints ?? []), ...(accelerator ? ['nvidia.com/gpu=present:NoSchedule'] : [])];
  const locations = (pool.nodeLocations ?? zones).toSorted();
  return {
    name,
    status: 'RUNNING',
    version: VERSION,
    initialNodeCount: 99,
    locations,
    instanceGroupUrls: locations.map(
      (zone) => `http://127.0.0.1/zones/${zone}/instanceGroupManagers/gke-c-${name}-grp`,
    ),
    management: { autoUpgrade: config.channel !== 'none', autoRepair: config.channel !== 'none' },
    upgradeSettings: { maxSurge: pool.surge === 'all' ? 20 : (pool.surge ?? 1), strategy: 'SURGE' },
    autoscaling: autoscaling
      ? {
          enabled: true,
          locationPolicy: 'BALANCED',
          minNodeCount: autoscaling.min,
          maxNodeCount: autoscaling.max,
          totalMinNodeCount: autoscaling.totalMin,
          totalMaxNodeCount: autoscaling.totalMax,
        }
      : {},
    config: {
      machineType: pool.machineType ?? 'e2-standard-2',
      imageType: (pool.imageType ?? 'cos_containerd').toUpperCase(),
      diskType: pool.diskType ?? 'pd-balanced',
      diskSizeGb: pool.diskSizeGb ?? 100,
      serviceAccount: pool.serviceAccount ?? 'default',
      spot: pool.spot,
      labels: { 'cloud.google.com/gke-provisioning': 'standard', ...pool.labels },
      metadata: { 'disable-legacy-endpoints': 'true', ...pool.metadata },
      resourceLabels: { 'goog-gke-node-pool-provisioning-model': 'on-demand' },
      taints: taints.toReversed().map((taint) => {
        const [key, value, effect] = taint.split(/[=:]/);
        return { key, value, effect: effect.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase() };
      }),
      localNvmeSsdBlockConfig: ssds('block'),
      ephemeralStorageLocalSsdConfig: ssds('ephemeral'),
      ...ssds('scsi'),
      gcfsConfig: { enabled: pool.imageStreaming },
      containerdConfig: containerdOf(pool.containerd),
      accelerators: accelerator && [
        {
          acceleratorType: accelerator.type,
          acceleratorCount: String(accelerator.count),
          gpuDriverInstallationConfig: {
            gpuDriverVersion: (accelerator.driverVersion ?? 'default').toUpperCase(),
          },
        },
      ],
      ...systemSettings(pool.systemConfig),
    },
  };
}

/** `sizes` overrides the size per zone of some pools. */
export function liveOf(config, sizes = {}) {
  const zones = config.nodeLocations ?? ['us-east1-b'];
  const limits = config.autoProvisioning;
  const expires = NOW / 1000 + 12 * 3600;
  const reply = sparse({
    name: 'c',
    location: 'us-east1-b',
    locations: zones,
    status: 'RUNNING',
    currentMasterVersion: VERSION,
    network: config.network ?? 'default',
    subnetwork: 'default',
    releaseChannel: config.channel === 'none' ? {} : { channel: (config.channel ?? 'regular').toUpperCase() },
    resourceLabels: {
      ...config.labels,
      'gketest-format': '1',
      'gketest-expires': String(expires),
      theirs: 'x',
    },
    ipAllocationPolicy: { clusterIpv4CidrBlock: `10.8.0.0${config.ipRanges?.pods ?? '/14'}` },
    nodePoolDefaults: {
      nodeConfigDefaults: {
        gcfsConfig: { enabled: config.imageStreaming },
        containerdConfig: containerdOf(config.containerd),
      },
    },
    autoscaling: {
      enableNodeAutoprovisioning: Boolean(limits),
      resourceLimits: limits
        ? [
            { resourceType: 'cpu', maximum: String(limits.maxCpu) },
            { resourceType: 'memory', maximum: String(limits.maxMemoryGb) },
          ]
        : [],
    },
    maintenancePolicy: config.holdVersions && {
      window: {
        maintenanceExclusions: { [`gketest-hold-${expires}`]: { endTime: new Date(expires * 1000) } },
      },
    },
    nodePools: [
      ...Object.keys(config.pools).map((name) => poolOf(config, name, zones)),
      ...(limits
        ? [{ name: 'nap-e2-1', autoscaling: { enabled: true, autoprovisioned: true, maxNodeCount: 1000 } }]
        : []),
    ],
  });
  const cluster = clusterReply.parse(reply);
  const sizeOf = (name) => sizes[name] ?? config.pools[name]?.nodes ?? 1;
  return {
    cluster,
    sizes: new Map(cluster.nodePools.map(({ name, locations }) => [name, locations.map(() => sizeOf(name))])),
  };
}
