import type { DestroyResult, Leftover, Leftovers } from '../../model/reports.js';
import { table } from './table.js';

export function leftoversTable({ deleted, spared }: Leftovers): string {
  const rows = (outcome: string, leftovers: Leftover[]): string[][] =>
    leftovers.map(({ kind, name, location, reason }) => [outcome, kind, name, location, reason]);
  return table([...rows('deleted', deleted), ...rows('spared', spared)]);
}

export function destroyedText({ name, status, leftovers, clusters }: DestroyResult): string {
  if (clusters) return Object.values(clusters).map(destroyedText).join('\n');
  const outcome = {
    deleted: `Cluster ${name} is deleted.`,
    deleting: `GKE is deleting cluster ${name}.`,
    absent: `There is no cluster ${name}, so there was nothing to delete.`,
  }[status];
  return leftovers ? `${outcome}\n${leftoversTable(leftovers)}` : outcome;
}
