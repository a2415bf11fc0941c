// A firewall rule takes no labels, so its description says whose it is. That is a stored format.
import * as z from 'zod';
import type { FirewallRule } from '../gcloud/compute.js';
import type { Cluster } from '../gcloud/replies.js';
import { jsonAs } from './json.js';

const deedSchema = z.object({
  gketest: z.literal(1),
  /** The rule's own name, which a copy of it does not have. */
  rule: z.string(),
  cluster: z.string(),
  location: z.string(),
  /** The cluster's id: the proof of ownership. */
  id: z.string(),
  run: z.string().optional(),
  owner: z.string().optional(),
  /** For `from: [clusters]`: the pod range of each, by its node tag. Empty where `from` names that range too. */
  peers: z.record(z.string(), z.string()).default({}),
});

export type Deed = z.infer<typeof deedSchema>;
export type OwnRule = FirewallRule & { deed: Deed };

/** A cluster that rules name. One that is yet to be created has no id and no pod range. */
export type Party = Pick<
  Cluster,
  'name' | 'location' | 'resourceLabels' | 'id' | 'clusterIpv4Cidr' | 'network' | 'networkConfig'
>;

/** The cluster whose rules they are, then the others of its config. */
export type Parties = [Party, ...Party[]];

/** Until GKE has placed a range, it may show only the size that was asked for. */
export function isKnown({ id, clusterIpv4Cidr = '' }: Party, withRange: boolean): boolean {
  return id !== undefined && (!withRange || /^[1-9]/.test(clusterIpv4Cidr));
}

/** Those that gketest made. No other is ever touched. */
export function ownRules(rules: FirewallRule[]): OwnRule[] {
  return rules.flatMap((rule) => {
    const deed = jsonAs(deedSchema, rule.description);
    return deed?.rule === rule.name ? { ...rule, deed } : [];
  });
}
