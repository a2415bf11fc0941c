import { checkLocation } from '../locations.js';
import type { Call, Route, Subject } from '../server/route.js';
import { setLabels, setMaintenancePolicy, updateCluster } from './cluster-updates.js';
import { clusterView, poolView } from './cluster-view.js';
import { createCluster, deleteCluster, listClusters } from './clusters.js';
import { findCluster, findPool, findPoolOwner } from './model.js';
import { getOperation, listOperations } from './operations.js';
import { setAutoscaling, setManagement, updatePool } from './pool-updates.js';
import { createPool, deletePool, setPoolSize } from './pools.js';
import { requests } from './schemas.js';
import { SERVER_CONFIG } from './versions.js';

const LOCATION = '/v1/projects/:project/locations/:location';
const CLUSTER = `${LOCATION}/clusters/:cluster`;
const POOL = `${CLUSTER}/nodePools/:pool`;

function serverConfig({ location }: Call): unknown {
  checkLocation(location);
  return SERVER_CONFIG;
}

function listPools(call: Call): unknown {
  return { nodePools: clusterView(findPoolOwner(call)).nodePools };
}

function aboutUpdate(body: unknown): Partial<Subject> {
  const update = requests.updateCluster.safeParse(body).data?.update ?? {};
  const pool = update.desiredNodePoolId;
  if (update.desiredMasterVersion) return { kind: 'upgradeControlPlane' };
  if (update.desiredNodeVersion) return { kind: 'upgradePool', pool };
  return pool ? { kind: 'updatePool', pool } : {};
}

export const GKE_ROUTES: Route[] = [
  { method: 'GET', path: `${LOCATION}/serverConfig`, kind: 'serverConfig', handle: serverConfig },
  { method: 'GET', path: `${LOCATION}/operations`, kind: 'listOperations', handle: listOperations },
  { method: 'GET', path: `${LOCATION}/operations/:name`, kind: 'getOperation', handle: getOperation },
  { method: 'GET', path: `${LOCATION}/clusters`, kind: 'listClusters', handle: listClusters },
  {
    method: 'POST',
    path: `${LOCATION}/clusters`,
    kind: 'createCluster',
    about: (body) => ({ cluster: requests.createCluster.safeParse(body).data?.cluster.name }),
    handle: createCluster,
  },
  { method: 'GET', path: CLUSTER, kind: 'getCluster', handle: (call) => clusterView(findCluster(call)) },
  { method: 'PUT', path: CLUSTER, kind: 'updateCluster', about: aboutUpdate, handle: updateCluster },
  { method: 'DELETE', path: CLUSTER, kind: 'deleteCluster', handle: deleteCluster },
  { method: 'POST', path: `${CLUSTER}/setResourceLabels`, kind: 'setLabels', handle: setLabels },
  {
    method: 'POST',
    path: `${CLUSTER}/setMaintenancePolicy`,
    kind: 'setMaintenance',
    handle: setMaintenancePolicy,
  },
  { method: 'GET', path: `${CLUSTER}/nodePools`, kind: 'listPools', handle: listPools },
  {
    method: 'POST',
    path: `${CLUSTER}/nodePools`,
    kind: 'createPool',
    about: (body) => ({ pool: requests.createPool.safeParse(body).data?.nodePool.name }),
    handle: createPool,
  },
  { method: 'GET', path: POOL, kind: 'getPool', handle: (call) => poolView(findPool(call)) },
  {
    method: 'PUT',
    path: POOL,
    kind: 'updatePool',
    about: (body) =>
      (body as { nodeVersion?: string } | undefined)?.nodeVersion ? { kind: 'upgradePool' } : {},
    handle: updatePool,
  },
  { method: 'DELETE', path: POOL, kind: 'deletePool', handle: deletePool },
  { method: 'POST', path: `${POOL}/setSize`, kind: 'resize', handle: setPoolSize },
  { method: 'POST', path: `${POOL}/setAutoscaling`, kind: 'updatePool', handle: setAutoscaling },
  { method: 'POST', path: `${POOL}/setManagement`, kind: 'updatePool', handle: setManagement },
];
