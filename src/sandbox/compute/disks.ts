import * as z from 'zod';
import { cloudNow } from '../clock.js';
import { type Instance, instancesOf } from '../gke/model.js';
import { checkResourceLabels } from '../gke/rules.js';
import { digest } from '../ids.js';
import { defaultZones, isZone } from '../locations.js';
import { ApiError, invalid, parseBody, unimplemented } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import type { World } from '../world.js';
import { diskLabels, propagateLabels } from './disk-labels.js';
import { instancePath } from './groups.js';
import {
  alreadyExists,
  type Disk,
  diskPath,
  link,
  noSuchResource,
  RESOURCE_NAME,
  type Resource,
  resource,
  resourcePath,
} from './model.js';
import { beginComputeOperation } from './operations.js';

const newDisk = z.object({
  name: z.string().regex(RESOURCE_NAME),
  sizeGb: z.coerce.number().default(10),
  labels: z.record(z.string(), z.string()).default({}),
  description: z.string().default(''),
  // Both are read-only on Compute Engine. Here they let a test seed an attached or an old disk.
  users: z.array(z.string()).default([]),
  creationTimestamp: z.iso.datetime({ offset: true }).optional(),
});

const newLabels = newDisk.pick({ labels: true }).extend({ labelFingerprint: z.string() });

function labelFingerprint(labels: Disk['labels']): string {
  return btoa(digest(labels, 6));
}

function bootDisk(instance: Instance): Disk {
  const { pool, zone } = instance.group;
  return {
    project: pool.cluster.project,
    location: zone,
    name: instance.name,
    sizeGb: pool.config.diskSizeGb ?? 0,
    labels: {
      ...pool.config.resourceLabels,
      ...diskLabels(pool.cluster),
      'goog-gke-node': '',
      'goog-k8s-node-pool-name': pool.name,
    },
    description: '',
    users: [instancePath(instance)],
    boot: true,
    createdAt: instance.createdAt,
  };
}

export function allDisks(world: World): Disk[] {
  propagateLabels(world);
  return [...[...world.clusters.values()].flatMap(instancesOf).map(bootDisk), ...world.disks.values()];
}

export function diskViews({ world, project }: Call): Resource[] {
  return allDisks(world)
    .filter((disk) => disk.project === project)
    .map(({ location, labels, users, ...disk }) => ({
      ...resource(world, 'disk', diskPath({ ...disk, location }), disk.createdAt),
      sizeGb: String(disk.sizeGb),
      status: 'READY',
      type: link(world, resourcePath(project, location, 'diskTypes', 'pd-balanced')),
      labelFingerprint: labelFingerprint(labels),
      ...(disk.description && { description: disk.description }),
      ...(Object.keys(labels).length > 0 && { labels }),
      ...(users.length > 0 && { users: users.map((user) => link(world, user)) }),
      ...(!isZone(location) && {
        replicaZones: defaultZones(location)
          .slice(0, 2)
          .map((zone) => link(world, `projects/${project}/zones/${zone}`)),
      }),
    }));
}

export function insertDisk(call: Call): Resource {
  const { world, project, location } = call;
  const { creationTimestamp, ...fields } = parseBody(newDisk, call.body);
  const createdAt = creationTimestamp ? Date.parse(creationTimestamp) : cloudNow(world);
  const disk = { ...fields, project, location, boot: false, createdAt };
  const path = diskPath(disk);
  if (world.disks.has(path)) throw alreadyExists(path);
  world.disks.set(path, disk);
  return beginComputeOperation(call, 'insert', path);
}

function findDisk(call: Call): Disk {
  const path = diskPath(call);
  const disk = allDisks(call.world).find((each) => diskPath(each) === path);
  if (!disk) throw noSuchResource(path);
  return disk;
}

/** Replaces all labels. */
export function labelDisk(call: Call): Resource {
  const disk = findDisk(call);
  const { labels, labelFingerprint: seen } = parseBody(newLabels, call.body);
  if (disk.boot) throw unimplemented("changing a boot disk's labels");
  checkResourceLabels(labels);
  if (seen !== labelFingerprint(disk.labels)) {
    throw new ApiError(
      'FAILED_PRECONDITION',
      'Labels fingerprint either invalid or resource labels have changed',
    );
  }
  disk.labels = labels;
  return beginComputeOperation(call, 'setLabels', diskPath(disk));
}

export function deleteDisk(call: Call): Resource {
  const disk = findDisk(call);
  const path = diskPath(disk);
  if (disk.users[0]) throw invalid(`The disk resource '${path}' is already being used by '${disk.users[0]}'`);
  call.world.disks.delete(path);
  return beginComputeOperation(call, 'delete', path);
}
