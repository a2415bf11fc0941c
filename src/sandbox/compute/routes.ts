import { takeFault } from '../faults/armed.js';
import type { RequestKind } from '../faults/requests.js';
import { computeScope } from '../locations.js';
import type { Call, Route } from '../server/route.js';
import { deleteDisk, diskViews, insertDisk, labelDisk } from './disks.js';
import { applyFilter } from './filter.js';
import { firewallSchema } from './firewall-schema.js';
import {
  deleteInstances,
  instanceGroupViews,
  listManagedInstances,
  managerViews,
  resizeGroup,
} from './groups.js';
import { link, noSuchResource, placeOf, type Resource, resourcePath } from './model.js';
import { firewallViews, forwardingRuleViews, targetPoolViews } from './network.js';
import { getComputeOperation } from './operations.js';
import { changeRoutes, deleteRoute, storedViews } from './stored.js';
import { routerSchema, subnetViews } from './subnets.js';

const PROJECT = '/compute/v1/projects/:project';
const ZONE = `${PROJECT}/zones/:location`;
const REGION = `${PROJECT}/regions/:location`;
const GLOBAL = `${PROJECT}/global`;
const GROUP = `${ZONE}/instanceGroupManagers/:name`;

/** `zones/Z`, `regions/R` or `global`. */
function scopeOf({ selfLink }: Resource): string {
  return selfLink.split('/projects/')[1]?.split('/').slice(1, -2).join('/') ?? '';
}

/** A zone that does not answer has a warning in place of its items. */
function unreachableScopes(call: Call, scopes: string[]): Record<string, object> {
  const missing = call.kind === 'readDisks' ? call.world.settings.missingZones.map(computeScope) : [];
  const fault = takeFault(call.world, call, ['partial']);
  if (fault) missing.push(...(fault.location ? [computeScope(fault.location)] : scopes));
  const warning = (scope: string) => ({
    code: 'UNREACHABLE',
    message: `The scope '${scope}' is unreachable.`,
  });
  return Object.fromEntries(missing.map((scope) => [scope, { warning: warning(scope) }]));
}

/** The routes that list a collection, by scope and across scopes, and describe one of its members. */
function readRoutes(collection: string, kind: RequestKind, views: (call: Call) => Resource[]): Route[] {
  const matching = (call: Call): Resource[] => applyFilter(views(call), call.query.filter);
  const list = (call: Call): unknown => {
    const items = matching(call).filter((item) => scopeOf(item).split('/').at(-1) === placeOf(call));
    return items.length > 0 ? { items } : {};
  };
  const aggregate = (call: Call): unknown => {
    const items: Record<string, Record<string, Resource[]>> = {};
    for (const item of matching(call)) {
      items[scopeOf(item)] ??= { [collection]: [] };
      items[scopeOf(item)]?.[collection]?.push(item);
    }
    return { items: { ...items, ...unreachableScopes(call, Object.keys(items)) } };
  };
  const describe = (call: Call): Resource => {
    const path = resourcePath(call.project, placeOf(call), collection, call.name);
    const item = views(call).find(({ selfLink }) => selfLink === link(call.world, path));
    if (!item) throw noSuchResource(path);
    return item;
  };
  return [
    { method: 'GET', path: `${PROJECT}/aggregated/${collection}`, kind, handle: aggregate },
    ...[ZONE, REGION, GLOBAL].flatMap((scope): Route[] => [
      { method: 'GET', path: `${scope}/${collection}`, kind, handle: list },
      { method: 'GET', path: `${scope}/${collection}/:name`, kind, handle: describe },
    ]),
  ];
}

export const COMPUTE_ROUTES: Route[] = [
  ...readRoutes('instanceGroupManagers', 'readGroups', managerViews),
  ...readRoutes('instanceGroups', 'readGroups', instanceGroupViews),
  // GKE's autoscaler is not one of Compute Engine's, but gcloud looks for those.
  ...readRoutes('autoscalers', 'readGroups', () => []),
  ...readRoutes('disks', 'readDisks', diskViews),
  ...readRoutes('forwardingRules', 'readNetwork', forwardingRuleViews),
  ...readRoutes('targetPools', 'readNetwork', targetPoolViews),
  ...readRoutes('firewalls', 'readNetwork', firewallViews),
  ...readRoutes('subnetworks', 'readNetwork', subnetViews),
  ...['routers', 'networkEndpointGroups'].flatMap((collection) =>
    readRoutes(collection, 'readNetwork', (call) => storedViews(call, collection)),
  ),
  ...changeRoutes(GLOBAL, 'firewall', firewallSchema, ['createFirewall', 'updateFirewall', 'deleteFirewall']),
  ...changeRoutes(REGION, 'router', routerSchema, ['changeNetwork', 'changeNetwork', 'changeNetwork']),
  deleteRoute(REGION, 'subnetwork', 'changeNetwork'),
  deleteRoute(ZONE, 'networkEndpointGroup', 'changeNetwork'),
  { method: 'POST', path: `${GROUP}/listManagedInstances`, kind: 'readGroups', handle: listManagedInstances },
  { method: 'POST', path: `${GROUP}/deleteInstances`, kind: 'deleteInstances', handle: deleteInstances },
  { method: 'POST', path: `${GROUP}/resize`, kind: 'resizeGroup', handle: resizeGroup },
  ...[ZONE, REGION].flatMap((scope): Route[] => [
    { method: 'POST', path: `${scope}/disks`, kind: 'createDisk', handle: insertDisk },
    { method: 'POST', path: `${scope}/disks/:name/setLabels`, kind: 'labelDisk', handle: labelDisk },
    { method: 'DELETE', path: `${scope}/disks/:name`, kind: 'deleteDisk', handle: deleteDisk },
  ]),
  ...[ZONE, REGION, GLOBAL].flatMap((scope): Route[] => [
    {
      method: 'GET',
      path: `${scope}/operations/:name`,
      kind: 'getComputeOperation',
      handle: (call) => getComputeOperation(call, { wait: false }),
    },
    {
      method: 'POST',
      path: `${scope}/operations/:name/wait`,
      kind: 'getComputeOperation',
      handle: (call) => getComputeOperation(call, { wait: true }),
    },
  ]),
];
