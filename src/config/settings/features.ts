// The settings of a cluster that say what GKE runs for it.
import { valueAt } from '../merge.js';
import { boolean, choice, scalar, section } from '../schema/shapes.js';
import type { Channel } from '../types.js';
import { CHANNELS, normaliseVersion } from '../version.js';
import type { ClusterSettings } from './cluster.js';
import { pairs } from './setting.js';

/** By gcloud's name, the field of `addonsConfig` that tells. */
const ADDONS = {
  HttpLoadBalancing: 'httpLoadBalancing.disabled',
  HorizontalPodAutoscaling: 'horizontalPodAutoscaling.disabled',
  NetworkPolicy: 'networkPolicyConfig.disabled',
  NodeLocalDNS: 'dnsCacheConfig.enabled',
  ConfigConnector: 'configConnectorConfig.enabled',
  GcePersistentDiskCsiDriver: 'gcePersistentDiskCsiDriverConfig.enabled',
  GcpFilestoreCsiDriver: 'gcpFilestoreCsiDriverConfig.enabled',
  GcsFuseCsiDriver: 'gcsFuseCsiDriverConfig.enabled',
  BackupRestore: 'gkeBackupAgentConfig.enabled',
  StatefulHA: 'statefulHaConfig.enabled',
  ParallelstoreCsiDriver: 'parallelstoreCsiDriverConfig.enabled',
  HighScaleCheckpointing: 'highScaleCheckpointingConfig.enabled',
  LustreCsiDriver: 'lustreCsiDriverConfig.enabled',
  RayOperator: 'rayOperatorConfig.enabled',
};

/** For `autopilot`, of something that cannot be turned off there. */
export function always(reason: string): (on: unknown) => string | true {
  return (on) => Boolean(on) || `it always ${reason}`;
}

export const FEATURES = {
  autopilot: {
    key: boolean.describe('Make an Autopilot cluster, whose nodes GKE manages.'),
    field: 'autopilot.enabled',
    absent: false,
    change: 'refused',
  },
  version: {
    key: scalar(normaliseVersion, {
      type: ['string', 'number'],
      examples: ['latest', 'default', 'oldest'],
    }).describe('1.35, 1.35.5-gke.1200, latest, default or oldest.'),
    flags: '--cluster-version',
  },
  channel: {
    key: choice(CHANNELS).describe('The release channel. none also turns off auto-upgrade and auto-repair.'),
    flags: '--release-channel',
    create: channelFlags,
    field: 'releaseChannel.channel',
    read: (name: string = 'UNSPECIFIED') =>
      name === 'UNSPECIFIED' ? 'none' : (name.toLowerCase() as Channel),
    change: 'in-place',
    update: channelFlags,
    // GKE allows auto-upgrade to be off only outside a channel.
    early: (channel) => channel === 'none',
    autopilot: (channel) => channel === 'none' && 'it is always in a release channel',
  },
  workloadIdentity: {
    key: boolean.describe("Use the project's workload pool."),
    flags: '--workload-pool',
    raw: true,
    create: (on, { project }) => (on ? [`--workload-pool=${project}.svc.id.goog`] : []),
    field: 'workloadIdentityConfig.workloadPool',
    read: Boolean,
    change: 'in-place',
    update: (on, _, { project }) => [
      on ? `--workload-pool=${project}.svc.id.goog` : '--disable-workload-identity',
    ],
    // No pool may use it while the cluster lacks it.
    early: (on) => on,
    autopilot: always('has workload identity'),
  },
  gkeAddons: {
    key: section(Object.fromEntries(Object.keys(ADDONS).map((name) => [name, boolean]))).describe(
      "GKE's own add-ons, on or off. Only those named change.",
    ),
    flags: '--addons',
    raw: true,
    create: (named) => {
      // gcloud turns these two off unless they are listed, and turns ConfigConnector on if it is listed at all.
      const all = { HttpLoadBalancing: true, HorizontalPodAutoscaling: true, ...named };
      const listed = Object.entries(all).filter(([name, on]) => on || name !== 'ConfigConnector');
      return [`--addons=${listed.map(([name, on]) => (on ? name : `${name}=DISABLED`))}`];
    },
    // GKE turns this one on by default, and gcloud leaves out of a create that it is to be off.
    afterCreate: ({ GcePersistentDiskCsiDriver }) =>
      GcePersistentDiskCsiDriver === false ? addonChanges({ GcePersistentDiskCsiDriver }) : [],
    field: 'addonsConfig',
    read: (live: unknown) => {
      const isOn = (field: string): boolean =>
        Boolean(valueAt(live, field.split('.'))) === field.endsWith('enabled');
      return Object.fromEntries(Object.entries(ADDONS).map(([name, field]) => [name, isOn(field)]));
    },
    byEntry: true,
    change: 'in-place',
    update: addonChanges,
    autopilot: () => 'GKE chooses its add-ons',
  },
  telemetry: {
    key: boolean.describe('false turns off logging, monitoring and managed Prometheus.'),
    flags: '--logging --monitoring --enable-managed-prometheus',
    raw: true,
    create: (on) => (on ? [] : ['--logging=NONE', '--monitoring=NONE', '--no-enable-managed-prometheus']),
    field: [
      'loggingConfig.componentConfig.enableComponents',
      'monitoringConfig.componentConfig.enableComponents',
      'monitoringConfig.managedPrometheusConfig.enabled',
    ],
    read: (logs: string[] = [], metrics: string[] = [], prometheus: boolean = false) =>
      logs.length + metrics.length > 0 || prometheus,
    change: 'in-place',
    update: (on) =>
      on
        ? ['--logging=SYSTEM,WORKLOAD', '--monitoring=SYSTEM', '--enable-managed-prometheus']
        : ['--logging=NONE', '--monitoring=NONE', '--disable-managed-prometheus'],
    autopilot: always('sends system logs and metrics'),
  },
} satisfies ClusterSettings;

function channelFlags(channel: Channel): string[] {
  return [`--release-channel=${channel === 'none' ? 'None' : channel}`];
}

function addonChanges(named: Record<string, boolean>): string[] {
  const states = Object.entries(named).map(([name, on]) => [name, on ? 'ENABLED' : 'DISABLED']);
  return [`--update-addons=${pairs(Object.fromEntries(states))}`];
}
