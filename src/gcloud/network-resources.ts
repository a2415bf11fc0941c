import * as z from 'zod';
import { locationIn, sharedListing } from './project-listing.js';

const resourceReply = z
  .object({ name: z.string(), selfLink: z.string(), targetTags: z.array(z.string()).default([]) })
  .transform(({ selfLink, ...resource }) => ({ ...resource, location: locationIn(selfLink) }));

export type NetworkResource = z.infer<typeof resourceReply>;

export const listFirewallRules = sharedListing(['compute', 'firewall-rules'], resourceReply);
export const listForwardingRules = sharedListing(['compute', 'forwarding-rules'], resourceReply);
export const listTargetPools = sharedListing(['compute', 'target-pools'], resourceReply);
