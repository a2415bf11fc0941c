import * as z from 'zod';
import { type Gcloud, gcloudCommand, type Scope } from './gcloud.js';
import type { Pool } from './replies.js';

export interface GroupName {
  name: string;
  zone: string;
}

export interface InstanceGroup extends GroupName {
  targetSize: number;
}

/** One machine of a pool. */
export interface Machine {
  name: string;
  pool: string;
  group: GroupName;
  /** The group's machines when this one was found. */
  siblings: string[];
}

const MANAGED_GROUPS = ['compute', 'instance-groups', 'managed'];

/** GKE shortens a cluster's name within its groups' names, but not below this. */
const KEPT_NAME_LENGTH = 8;

/** A pool has a group in each of its zones. */
export function groupsOf(pool: Pool): GroupName[] {
  return pool.instanceGroupUrls.map(groupNamedBy);
}

function groupNamedBy(link: string): GroupName {
  const [, zone = '', name = ''] = /\/zones\/([^/]+)\/[^/]+\/([^/]+)$/.exec(link) ?? [];
  return { name, zone };
}

/**
 * The groups that may be a cluster's, in one listing. It needs only the cluster's name, so it can run
 * beside the read of the cluster, whose links then say which are really its own.
 */
export async function listInstanceGroups(
  gcloud: Gcloud,
  cluster: string,
  signal: AbortSignal,
): Promise<InstanceGroup[]> {
  const args = [...MANAGED_GROUPS, 'list', `--filter=name~^gke-${cluster.slice(0, KEPT_NAME_LENGTH)}`];
  const schema = z.array(z.object({ selfLink: z.string(), targetSize: z.coerce.number().default(0) }));
  const { value } = await gcloud.read(args, schema, signal);
  return value.map(({ selfLink, targetSize }) => ({ ...groupNamedBy(selfLink), targetSize }));
}

export async function readTargetSize(gcloud: Gcloud, group: GroupName, signal: AbortSignal): Promise<number> {
  const args = [...MANAGED_GROUPS, 'describe', group.name, `--zone=${group.zone}`];
  const schema = z.object({ targetSize: z.coerce.number().default(0) });
  return (await gcloud.read(args, schema, signal)).value.targetSize;
}

export interface Instance {
  name: string;
  /** On its way out, and no longer counted in the group's target size. */
  leaving: boolean;
}

export async function listInstances(
  gcloud: Gcloud,
  group: GroupName,
  signal: AbortSignal,
): Promise<Instance[]> {
  const args = [...MANAGED_GROUPS, 'list-instances', group.name, `--zone=${group.zone}`];
  const schema = z.array(
    z.object({ instance: z.string().default(''), currentAction: z.string().optional() }),
  );
  const { value } = await gcloud.read(args, schema, signal);
  return value.map(({ instance, currentAction }) => ({
    name: instance.slice(instance.lastIndexOf('/') + 1),
    leaving: currentAction === 'DELETING' || currentAction === 'ABANDONING',
  }));
}

export function deleteMachineCommand(scope: Scope, { name, group }: Machine): string[] {
  const args = ['delete-instances', group.name, `--zone=${group.zone}`, `--instances=${name}`];
  return gcloudCommand(scope, [...MANAGED_GROUPS, ...args]);
}

export function resizeGroupCommand(scope: Scope, { name, zone }: GroupName, size: number): string[] {
  return gcloudCommand(scope, [...MANAGED_GROUPS, 'resize', name, `--zone=${zone}`, `--size=${size}`]);
}
