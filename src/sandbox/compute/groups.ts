import * as z from 'zod';
import { fillGroup, removeInstances, surplusOf } from '../gke/machines.js';
import { type Group, groupPath, groupsOf, type Instance, isAutopilot } from '../gke/model.js';
import { checkPoolSize } from '../gke/rules.js';
import { numberFor } from '../ids.js';
import { regionOf } from '../locations.js';
import { ApiError, invalid, parseBody } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { link, noSuchResource, type Resource, resource, resourcePath } from './model.js';
import { beginComputeOperation } from './operations.js';

export function instancePath({ group, name }: Instance): string {
  return resourcePath(group.pool.cluster.project, group.zone, 'instances', name);
}

function visibleGroups({ world, project, changes }: Call): Group[] {
  if (!world.settings.mayReadInstanceGroups) {
    const permission = `compute.instanceGroupManagers.${changes ? 'update' : 'list'}`;
    throw new ApiError('PERMISSION_DENIED', `Required '${permission}' permission for 'projects/${project}'`);
  }
  return [...world.clusters.values()]
    .filter((cluster) => cluster.project === project && !isAutopilot(cluster))
    .flatMap(groupsOf);
}

function findGroup(call: Call): Group {
  const path = resourcePath(call.project, call.location, 'instanceGroupManagers', call.name);
  const group = visibleGroups(call).find((each) => groupPath(each) === path);
  if (!group) throw noSuchResource(path);
  return group;
}

function unmanagedPath(group: Group): string {
  return groupPath(group).replace('/instanceGroupManagers/', '/instanceGroups/');
}

export function managerViews(call: Call): Resource[] {
  const { world, project } = call;
  return visibleGroups(call).map((group) => {
    const { baseName, targetSize, instances, zone } = group;
    const template = link(world, resourcePath(project, regionOf(zone), 'instanceTemplates', baseName));
    return {
      ...resource(world, 'instanceGroupManager', groupPath(group), group.pool.cluster.createdAt),
      baseInstanceName: baseName,
      instanceGroup: link(world, unmanagedPath(group)),
      instanceTemplate: template,
      versions: [{ instanceTemplate: template, targetSize: { calculated: targetSize } }],
      targetSize,
      currentActions: {
        none: Math.min(targetSize, instances.size),
        creating: Math.max(0, targetSize - instances.size),
        deleting: Math.max(0, instances.size - targetSize),
      },
      status: { isStable: instances.size === targetSize, versionTarget: { isReached: true } },
    };
  });
}

export function instanceGroupViews(call: Call): Resource[] {
  return visibleGroups(call).map((group) => ({
    ...resource(call.world, 'instanceGroup', unmanagedPath(group), group.pool.cluster.createdAt),
    network: link(call.world, String(group.pool.cluster.spec.networkConfig?.network)),
    size: group.instances.size,
  }));
}

export function listManagedInstances(call: Call): unknown {
  const managedInstances = [...findGroup(call).instances].map((instance) => ({
    instance: link(call.world, instancePath(instance)),
    name: instance.name,
    id: numberFor(instance.name, 19),
    instanceStatus: 'RUNNING',
    currentAction: 'NONE',
  }));
  return managedInstances.length > 0 ? { managedInstances } : {};
}

/** Lowers the group's target too, so nothing takes the machines' place. */
export function deleteInstances(call: Call): Resource {
  const group = findGroup(call);
  const { instances: urls } = parseBody(z.object({ instances: z.array(z.string()) }), call.body);
  const doomed = [...new Set(urls)].map((url) => {
    const name = url.split('/').at(-1);
    const instance = [...group.instances].find((each) => each.name === name);
    if (instance) return instance;
    throw invalid(`Invalid value for field 'resource.instances': '${name}' is not a member of ${call.name}.`);
  });
  group.targetSize = Math.max(0, group.targetSize - doomed.length);
  const work = removeInstances(doomed, 'abrupt');
  return beginComputeOperation(call, 'compute.instanceGroupManagers.deleteInstances', groupPath(group), work);
}

export function resizeGroup(call: Call): Resource {
  const group = findGroup(call);
  const { size } = parseBody(z.object({ size: z.coerce.number().int().min(0) }), call.query);
  checkPoolSize(size);
  group.targetSize = size;
  const work = size < group.instances.size ? removeInstances(surplusOf(group), 'abrupt') : fillGroup(group);
  return beginComputeOperation(call, 'compute.instanceGroupManagers.resize', groupPath(group), work);
}
