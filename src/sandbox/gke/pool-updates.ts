import { isDeepStrictEqual } from 'node:util';
import { checkNodeZones } from '../locations.js';
import { invalid, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { completeNodeConfig, completePoolAutoscaling } from './defaults.js';
import { inherited } from './inheritance.js';
import { moveToZones, refreshNodes, replaceOutdated } from './machines.js';
import { findPool, type Pool } from './model.js';
import type { OperationView } from './operation-view.js';
import { acceptOperation } from './operations.js';
import { nodeMetrics } from './progress.js';
import * as rules from './rules.js';
import {
  type NodeConfig,
  type PoolAutoscaling,
  type PoolUpdate,
  poolUpdateSchema,
  requests,
} from './schemas.js';
import { nodeVersion } from './versions.js';
import { refuseOtherFields, withoutDefaults } from './wire.js';

const ADDRESS_FIELDS = ['name', 'projectId', 'zone', 'clusterId', 'nodePoolId', 'etag'];

function given<T extends object>(fields: T): Partial<T> {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined && value !== '');
  return Object.fromEntries(entries) as Partial<T>;
}

/** The settings that a machine keeps for life, apart from those that it may inherit. */
function recreating(update: PoolUpdate): NodeConfig {
  const { machineType, imageType, kubeletConfig, linuxNodeConfig, workloadMetadataConfig, accelerators } =
    update;
  return given({
    machineType,
    imageType,
    kubeletConfig,
    linuxNodeConfig,
    workloadMetadataConfig,
    accelerators: accelerators?.filter(({ acceleratorCount }) => acceleratorCount !== '0'),
    diskType: update.diskType || update.bootDisk?.diskType,
    diskSizeGb: update.diskSizeGb || update.bootDisk?.sizeGb,
    resourceLabels: update.resourceLabels && (update.resourceLabels.labels ?? {}),
  });
}

/** Each replaces the whole of the old value. */
function inPlace({ labels, taints, tags }: PoolUpdate): NodeConfig {
  return given({
    labels: labels && (labels.labels ?? {}),
    taints: taints && (taints.taints ?? []),
    tags: tags && (tags.tags ?? []),
  });
}

export function updatePool(call: Call): OperationView {
  const update = parseBody(poolUpdateSchema, call.body);
  refuseOtherFields(
    update,
    [...Object.keys(poolUpdateSchema.shape), ...ADDRESS_FIELDS],
    'a node pool update',
  );
  return applyPoolUpdate(call, findPool(call), update);
}

export function applyPoolUpdate(call: Call, pool: Pool, update: PoolUpdate): OperationView {
  const own = {
    ...pool.own,
    ...given({ containerdConfig: update.containerdConfig, gcfsConfig: update.gcfsConfig }),
  };
  const reshaped = completeNodeConfig({
    ...pool.config,
    ...recreating(update),
    ...inherited(pool.cluster, own),
  });
  const config = { ...reshaped, ...inPlace(update) };
  const networkConfig = { ...pool.spec.networkConfig, ...update.nodeNetworkConfig };
  const version = update.nodeVersion ? nodeVersion(pool.cluster.version, update.nodeVersion) : pool.version;
  const recreates = !isDeepStrictEqual(
    withoutDefaults([version, reshaped, networkConfig]),
    withoutDefaults([pool.version, pool.config, pool.spec.networkConfig]),
  );
  const upgradeSettings = update.upgradeSettings && { strategy: 'SURGE', ...update.upgradeSettings };
  const zones = update.locations?.length ? [...new Set(update.locations)] : undefined;
  if (Object.keys(update).every((key) => ADDRESS_FIELDS.includes(key))) {
    throw invalid('Must specify a field to update.');
  }
  rules.checkNodeConfig(config, version, pool.cluster.spec);
  if (upgradeSettings) rules.checkUpgradeSettings(upgradeSettings);
  if (zones) checkNodeZones(pool.cluster.location, zones);

  return acceptOperation(call, pool.cluster, {
    type: 'UPGRADE_NODES',
    pool: pool.name,
    async work(timeline) {
      timeline.report(() => nodeMetrics(0, 0));
      Object.assign(pool, { config, version, own });
      pool.spec.networkConfig = networkConfig;
      if (upgradeSettings) pool.spec.upgradeSettings = upgradeSettings;
      if (recreates) pool.generation++;
      if (zones) await timeline.spend('resize', (stretch) => moveToZones(pool, zones, stretch));
      // An upgrade to the current version applies what a maintenance exclusion has held back.
      if (recreates || update.nodeVersion) await replaceOutdated(pool, timeline);
      else if (update.labels || update.taints) await timeline.spend('update', () => refreshNodes(pool));
      else if (!zones) await timeline.spend('update');
    },
  });
}

export function setAutoscaling(call: Call): OperationView {
  return applyAutoscaling(call, parseBody(requests.setAutoscaling, call.body).autoscaling);
}

export function applyAutoscaling(call: Call, autoscaling: PoolAutoscaling): OperationView {
  const pool = findPool(call);
  rules.checkAutoscaling(autoscaling);
  return acceptOperation(call, pool.cluster, {
    type: 'UPDATE_CLUSTER',
    pool: pool.name,
    holdsCluster: true,
    work(timeline) {
      timeline.report(() => nodeMetrics(0, 0));
      return timeline.spend('update');
    },
    onSuccess() {
      pool.spec.autoscaling = completePoolAutoscaling(autoscaling);
    },
  });
}

export function setManagement(call: Call): OperationView {
  const pool = findPool(call);
  const { management } = parseBody(requests.setManagement, call.body);
  rules.checkManagement(pool.cluster.channel, management);
  return acceptOperation(call, pool.cluster, {
    type: 'SET_NODE_POOL_MANAGEMENT',
    pool: pool.name,
    work: (timeline) => timeline.spend('update'),
    onSuccess() {
      pool.spec.management = management;
    },
  });
}
