// The steps that make, change and delete the cluster itself.
import { DEFAULT_POOL } from '../../config/defaults.js';
import { wantedPool } from '../../config/pool.js';
import { clusterSettings } from '../../config/settings/cluster.js';
import { creationFlags, type Flag, pairs } from '../../config/settings/setting.js';
import type { Config } from '../../config/types.js';
import { clusterCommand } from '../invocation.js';
import { shown } from '../pool/differences.js';
import { describeSize, initialSize, poolFlags } from '../pool/steps.js';
import type { GkeStep, PlanContext } from '../step.js';

/** The config's version is resolved, or left to GKE. */
export function createClusterStep(
  context: PlanContext,
  config: Config,
  { labels, zones }: { labels: Record<string, string | undefined>; zones: number },
): GkeStep {
  const { version, autopilot } = config;
  const own = creationFlags(clusterSettings(config), { ...config, project: context.project });
  // These three flags are the cluster's here. The first pool takes what they set.
  const pool = {
    ...wantedPool(config, DEFAULT_POOL),
    nodeLocations: undefined,
    imageStreaming: undefined,
    containerd: undefined,
  };
  // gcloud refuses an empty first pool.
  const nodes = Math.max(1, initialSize(pool, zones));
  const flags = autopilot
    ? own.filter((flag) => flag !== '--enable-ip-alias')
    : [...own, ...poolFlags(DEFAULT_POOL, { ...pool, nodes }, { zones, version })];
  const details = [version, autopilot ? 'Autopilot' : describeSize(nodes, zones)].filter(Boolean);
  return {
    id: 'create',
    description: `Create cluster ${context.name} in ${context.location} (${details.join(', ')})`,
    ...clusterCommand(context, autopilot ? 'create-auto' : 'create', [
      `--labels=${pairs(labels)}`,
      ...flags,
      ...(config.gcloudFlags ?? []),
    ]),
    operationTypes: ['CREATE_CLUSTER'],
    ...(!autopilot && { sizeAfter: nodes }),
  };
}

/** The changes that a create request cannot hold. */
export function clusterFollowUps(context: PlanContext, config: Config): GkeStep[] {
  return Object.entries(clusterSettings(config)).flatMap(([key, { afterCreate }]) => {
    const flags = afterCreate?.(config[key as keyof Config]) ?? [];
    return flags.length > 0
      ? clusterUpdateStep(context, key, `Change ${key} of cluster ${context.name}`, flags)
      : [];
  });
}

export function deleteClusterStep(context: PlanContext): GkeStep {
  return {
    id: 'delete',
    description: `Delete cluster ${context.name} in ${context.location}`,
    ...clusterCommand(context, 'delete', []),
    operationTypes: ['DELETE_CLUSTER'],
  };
}

export function clusterUpdateStep(
  context: PlanContext,
  id: string,
  description: string,
  flags: Flag[],
  changes?: { setting: string; from: unknown; to: unknown }[],
): GkeStep {
  return {
    id: `update/${id}`,
    description,
    ...clusterCommand(context, 'update', flags),
    changes: changes?.map(({ setting, from, to }) => ({
      setting,
      class: 'in-place',
      from: shown(from),
      to: shown(to),
    })),
    operationTypes: ['UPDATE_CLUSTER', 'SET_LABELS', 'SET_MAINTENANCE_POLICY'],
  };
}
