import { DEFAULT_POOL, DEFAULTS } from '../config/defaults.js';
import { zoneCount } from '../config/location.js';
import { wantedPool } from '../config/pool.js';
import type { Config } from '../config/types.js';
import { configWarnings } from '../config/warnings.js';
import type { Pool, ServerConfig } from '../gcloud/replies.js';
import { accessLabels, expiryAfter, FORMAT, LABEL } from '../model/labels.js';
import { nodeTagOf } from '../model/node-tag.js';
import { assertFitsAutopilot } from './cluster/autopilot.js';
import { clusterFollowUps, createClusterStep } from './cluster/steps.js';
import { withVersions } from './cluster/versions.js';
import { holdSteps } from './expiry.js';
import { needsNodeTag, tagged } from './node-tag.js';
import { assertContainerd } from './pool/refusals.js';
import { secretAccessNotes } from './pool/secret-access.js';
import { createPoolStep, describeSize } from './pool/steps.js';
import { poolUpdates } from './pool/updates.js';
import { type GkeStep, inTurn, type Plan, type PlanContext, type Step } from './step.js';

export interface Creation {
  /** The location's versions, if the config needs them. */
  offer: ServerConfig | undefined;
  owner: string;
  run: string;
}

/** The plan for a cluster that does not exist. Its first step makes the cluster. */
export function planCreation(context: PlanContext, given: Config, { offer, owner, run }: Creation): Plan {
  if (given.autopilot) assertFitsAutopilot(given, context.location);
  const config = offer ? withVersions(given, offer, context.location) : given;
  const { version } = config;
  if (version) assertContainerd('the cluster', config, version);
  const zones = zoneCount(context.location, config.nodeLocations);
  const expiry = expiryAfter(config.ttl ?? DEFAULTS.ttl, context.now);
  // They travel in the create request itself, so that no cluster ever exists without them.
  const labels = {
    ...config.labels,
    [LABEL.format]: FORMAT,
    [LABEL.expires]: String(expiry),
    [LABEL.owner]: owner,
    [LABEL.run]: run,
    ...accessLabels(config),
  };
  const create = createClusterStep(context, config, { labels, zones });
  const others = Object.keys(config.pools).filter((name) => name !== DEFAULT_POOL);
  const pools = others.map((name) =>
    createPoolStep(context, name, wantedPool(config, name), { zones, version }),
  );
  const notes = pools.length > 0 && zones > 1 ? [sizeNote(config, [create, ...pools], zones)] : [];
  const tag = needsNodeTag(config) ? nodeTagOf({ ...context, resourceLabels: labels }) : undefined;
  return {
    steps: inTurn([
      create,
      [
        ...pools,
        ...inTurn(create.sizeAfter ? defaultPoolFollowUps(context, config, zones, create.sizeAfter) : []),
      ],
      ...clusterFollowUps(context, config),
      ...(config.holdVersions ? holdSteps(context, undefined, expiry) : []),
    ]).map((step) => tagged(step, tag)),
    notes: [...notes, ...secretAccessNotes(config)],
    warnings: configWarnings(config),
  };
}

function sizeNote(config: Config, creations: GkeStep[], zones: number): string {
  const sizes = creations.map(({ pool = DEFAULT_POOL, sizeAfter = 0 }) => {
    return `${pool} ${describeSize(sizeAfter, config.pools[pool]?.nodeLocations?.length ?? zones)}`;
  });
  return `Sizes are per zone: ${sizes.join('; ')}.`;
}

/** What `clusters create` cannot give the first pool apart from the cluster. */
function defaultPoolFollowUps(context: PlanContext, config: Config, zones: number, size: number): Step[] {
  const { imageStreaming, containerd, nodes, autoscaling, imageType } = wantedPool(config, DEFAULT_POOL);
  const { nodeLocations, version = config.version ?? '' } = config.pools[DEFAULT_POOL] ?? {};
  const made = {
    imageType,
    gcfsConfig: { enabled: config.imageStreaming },
    containerdConfig: config.containerd,
  };
  const pool: Pool = {
    name: DEFAULT_POOL,
    status: 'RUNNING',
    version,
    locations: config.nodeLocations ?? Array.from({ length: zones }, () => context.location),
    instanceGroupUrls: [],
    config: made,
  };
  const wanted = { imageStreaming, containerd, nodeLocations, nodes: autoscaling ? undefined : nodes };
  return poolUpdates(context, wanted, { pool, perZone: pool.locations.map(() => size) }).own;
}
