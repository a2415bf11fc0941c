import * as z from 'zod';
import { isZone } from '../config/location.js';
import type { Place } from './clusters.js';
import { locationIn, sharedListing } from './project-listing.js';

const diskReply = z
  .object({
    name: z.string(),
    selfLink: z.string(),
    creationTimestamp: z.string().default(''),
    description: z.string().default(''),
    labels: z.record(z.string(), z.string()).default({}),
    /** Links to the machines that it is attached to. */
    users: z.array(z.string()).default([]),
  })
  .transform(({ selfLink, ...disk }) => ({ ...disk, location: locationIn(selfLink) }));

export type Disk = z.infer<typeof diskReply>;

/** The project's disks, zonal and regional. */
export const listDisks = sharedListing(['compute', 'disks'], diskReply);

function scopeFlag(location: string): string {
  return `--${isZone(location) ? 'zone' : 'region'}=${location}`;
}

export function deleteDisksArguments(location: string, names: string[]): string[] {
  return ['compute', 'disks', 'delete', ...names, scopeFlag(location)];
}

export function labelDiskArguments({ name, location }: Place, label: string): string[] {
  return ['compute', 'disks', 'add-labels', name, scopeFlag(location), `--labels=${label}`];
}
