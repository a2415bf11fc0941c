// What a cluster may leave in Compute Engine.
import * as z from 'zod';
import { isZone } from '../config/location.js';
import type { Place } from './clusters.js';
import { type Lister, sharedListing } from './project-listing.js';

const texts = z.array(z.string()).default([]);

const resource = z.object({
  name: z.string(),
  selfLink: z.string(),
  description: z.string().default(''),
});

const disk = resource.extend({
  creationTimestamp: z.string().default(''),
  labels: z.record(z.string(), z.string()).default({}),
  /** Links to the machines that it is attached to. */
  users: texts,
});

const firewallRule = resource.extend({
  allowed: z.array(z.object({ IPProtocol: z.string(), ports: texts })).default([]),
  sourceRanges: texts,
  sourceTags: texts,
  targetTags: texts,
});

const router = resource.extend({ network: z.string(), nats: z.array(z.unknown()).default([]) });

/** `location` is a zone, a region or `global`. */
type Located<T> = Omit<T, 'selfLink'> & Place;
export type Disk = Located<z.infer<typeof disk>>;
export type FirewallRule = Located<z.infer<typeof firewallRule>>;

/** gcloud's command group and the API's collection, for each kind. */
const KINDS = {
  disk: ['disks', 'disks'],
  'firewall-rule': ['firewall-rules', 'firewalls'],
  'forwarding-rule': ['forwarding-rules', 'forwardingRules'],
  'target-pool': ['target-pools', 'targetPools'],
  'network-endpoint-group': ['network-endpoint-groups', 'networkEndpointGroups'],
  subnet: ['networks subnets', 'subnetworks'],
  router: ['routers', 'routers'],
} as const;

export type ComputeKind = keyof typeof KINDS;

function lister<T extends z.infer<typeof resource>>(
  kind: ComputeKind,
  schema: z.ZodType<T>,
): Lister<Located<T>> {
  const [group, collection] = KINDS[kind];
  const located = schema.transform(({ selfLink, ...rest }) => {
    const location = /\/(?:zones|regions)\/([^/]+)\/[^/]+\/[^/]+$/.exec(selfLink)?.[1] ?? 'global';
    return { ...rest, location } as Located<T>;
  });
  return sharedListing(['compute', ...group.split(' ')], `compute.${collection}.list`, located);
}

/** All of the project's, in every location. */
export const list = {
  disk: lister('disk', disk),
  'firewall-rule': lister('firewall-rule', firewallRule),
  'forwarding-rule': lister('forwarding-rule', resource),
  'target-pool': lister('target-pool', resource),
  'network-endpoint-group': lister('network-endpoint-group', resource),
  subnet: lister('subnet', resource),
  router: lister('router', router),
};

export function computeArguments(kind: ComputeKind, verb: string, { name, location }: Place): string[] {
  const scope = location === 'global' ? [] : [`--${isZone(location) ? 'zone' : 'region'}=${location}`];
  return ['compute', ...KINDS[kind][0].split(' '), verb, name, ...scope];
}
