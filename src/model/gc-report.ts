import type { Leftovers } from './reports.js';

export interface GcRequest {
  location?: string | undefined;
  /** Only what has this `gketest-owner`. */
  owner?: string | undefined;
  /** Also delete the disposable disks whose cluster is gone. */
  disks?: boolean | undefined;
  /** With `disks`: also those whose volume's policy is unknown. They may hold `Retain` data. */
  unverified?: boolean | undefined;
}

/** Something that could not be deleted, and may still cost money. */
export interface Leak {
  message: string;
  /** Removes it. */
  command: string;
}

export interface GcResult {
  deleted: { name: string; location: string }[];
  /** Clusters whose labels cannot be read, or that changed after they were listed as expired. */
  skipped: { name: string; location: string; reason: string }[];
  failed: Leak[];
  leftovers: Leftovers;
  /** Zones that did not answer. Expired clusters may remain there, and no disk is then taken for an orphan. */
  unreachable: string[];
  /** With `disks`: why the list of disks was refused or incomplete, if it was. */
  incomplete?: string;
}

export function emptyResult(): GcResult {
  return { deleted: [], skipped: [], unreachable: [], failed: [], leftovers: { deleted: [], spared: [] } };
}
