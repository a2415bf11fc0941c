import * as z from 'zod';
import type { Cluster } from '../gke/model.js';
import type { Call } from '../server/route.js';
import { link, RESOURCE_NAME, type Resource, resource } from './model.js';
import { storedViews } from './stored.js';

export const routerSchema = z.object({
  name: z.string().regex(RESOURCE_NAME),
  network: z.string(),
  nats: z.array(z.looseObject({ name: z.string(), sourceSubnetworkIpRangesToNat: z.string() })).optional(),
});

/** Its path and view, if GKE made one. */
export function subnetMadeFor({ world, spec, createdAt }: Cluster): [string, Resource][] {
  if (!spec.ipAllocationPolicy?.createSubnetwork) return [];
  const path = String(spec.networkConfig?.subnetwork);
  const network = link(world, String(spec.networkConfig?.network));
  const ipCidrRange = spec.ipAllocationPolicy.nodeIpv4CidrBlock;
  return [[path, { ...resource(world, 'subnetwork', path, createdAt), network, ipCidrRange }]];
}

export function subnetViews(call: Call): Resource[] {
  const clusters = [...call.world.clusters.values()].filter(({ project }) => project === call.project);
  return [...clusters.flatMap(subnetMadeFor).map(([, view]) => view), ...storedViews(call, 'subnetworks')];
}
