// A firewall rule takes no labels, so its description says whose it is. That is a stored format.
import * as z from 'zod';
import type { FirewallRule } from '../gcloud/compute.js';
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

/** Those that gketest made. No other is ever touched. */
export function ownRules(rules: FirewallRule[]): OwnRule[] {
  return rules.flatMap((rule) => {
    const deed = jsonAs(deedSchema, rule.description);
    return deed?.rule === rule.name ? { ...rule, deed } : [];
  });
}
