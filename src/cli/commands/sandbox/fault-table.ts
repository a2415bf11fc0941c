import type { ArmedFault } from '../../../sandbox/faults/armed.js';
import { table } from '../../render/table.js';

const COLUMNS = ['kind', 'times', 'location', 'cluster', 'pool', 'request', 'seconds'] as const;

export function faultTable(faults: ArmedFault[]): string {
  const rows = faults.map((fault) => COLUMNS.map((column) => String(fault[column] ?? '-')));
  return table([COLUMNS.map((column) => (column === 'kind' ? 'FAULT' : column.toUpperCase())), ...rows]);
}
