// Puts the tag that firewall rules aim at on every node, beside whatever tags the user gives by key or by flag.
import type { Config } from '../config/types.js';
import type { Cluster } from '../gcloud/replies.js';
import { isAutopilot } from '../model/findings.js';
import { LABEL } from '../model/labels.js';
import { hasNodeTag, nodeTagOf } from '../model/node-tag.js';
import { clusterUpdateStep } from './cluster/steps.js';
import { poolCommand } from './invocation.js';
import type { GkeStep, PlanContext, Step } from './step.js';

const POOL_TAGS = '--tags=';
const GKES_POOL_TAGS = '--autoprovisioning-network-tags=';

/** A member of a group needs it even with no rules of its own: the others' may let it in. */
export function needsNodeTag({ firewall = {}, labels = {} }: Config): boolean {
  return Object.keys(firewall).length > 0 || LABEL.group in labels;
}

/** A cluster that has its tag keeps it, whatever the config. */
export function wantedNodeTag(config: Config, cluster: Cluster): string | undefined {
  return needsNodeTag(config) || hasNodeTag(cluster) ? nodeTagOf(cluster) : undefined;
}

/** A step that makes nodes, or sets their tags, gives them this one too. */
export function tagged<S extends Step>(step: S, tag: string | undefined): S {
  if (!tag || step.kind !== 'gke') return step;
  const { command, operationTypes, sizeAfter } = step;
  const makesCluster = operationTypes.includes('CREATE_CLUSTER');
  // Only Autopilot's create has no pool, and so no size.
  const makesPool = makesCluster ? sizeAfter !== undefined : operationTypes.includes('CREATE_NODE_POOL');
  const needed = [
    ...(makesPool ? [POOL_TAGS] : []),
    ...(makesCluster && (!makesPool || command.includes('--enable-autoprovisioning'))
      ? [GKES_POOL_TAGS]
      : []),
  ];
  const words = command.toSpliced(
    command.indexOf('--async'),
    0,
    ...needed.filter((flag) => !sets(step, flag)),
  );
  const withTag = (word: string): string => {
    const flag = [POOL_TAGS, GKES_POOL_TAGS].find((each) => word.startsWith(each));
    return flag
      ? `${flag}${[...new Set([...word.slice(flag.length).split(','), tag])].filter(Boolean)}`
      : word;
  };
  return { ...step, command: words.map(withTag) };
}

/** In turn, the steps for the nodes that lack the tag and that `planned` leaves as they are. */
export function taggingSteps(
  context: PlanContext,
  config: Config,
  cluster: Cluster,
  planned: Step[],
): GkeStep[][] {
  const tag = wantedNodeTag(config, cluster);
  if (!tag) return [];
  const { name, autoscaling, nodePoolAutoConfig, nodePools } = cluster;
  const gkes = nodePoolAutoConfig?.networkTags?.tags ?? [];
  const makesPools =
    isAutopilot(cluster) || (config.autoProvisioning ?? autoscaling?.enableNodeAutoprovisioning);
  const lacksIt = makesPools && !gkes.includes(tag) && !planned.some((step) => sets(step, GKES_POOL_TAGS));
  const description = `Tag the nodes that GKE adds to ${name}, for firewall rules`;
  const ofCluster = clusterUpdateStep(context, 'node-tag', description, [
    `${GKES_POOL_TAGS}${[...gkes, tag]}`,
  ]);
  const ofPools = (isAutopilot(cluster) ? [] : nodePools).flatMap(
    ({ name: pool, status, config: { tags = [] } }) => {
      const isSeenTo = planned.some(({ id }) => id === `delete/${pool}` || id === `update/${pool}/tags`);
      if (tags.includes(tag) || isSeenTo || status === 'ERROR' || status === 'STOPPING') return [];
      return {
        id: `update/${pool}/node-tag`,
        description: `Tag the nodes of pool ${pool}, for firewall rules`,
        ...poolCommand(context, 'update', pool, [`${POOL_TAGS}${[...tags, tag]}`]),
        pool,
        operationTypes: ['UPGRADE_NODES', 'UPDATE_CLUSTER'],
      };
    },
  );
  return [lacksIt ? [ofCluster] : [], ofPools];
}

function sets({ command = [] }: Step, flag: string): boolean {
  return command.some((word) => word.startsWith(flag));
}
