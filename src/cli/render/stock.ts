import type { DrainResult, FillResult, StockCluster, StockList } from '../../model/stock-report.js';
import { prose } from '../output/wrap.js';
import { table } from './table.js';
import { age } from './time.js';

export function stocksText({ stocks }: StockList, now: number = Date.now()): string {
  const row = ({ name, location, state, createdAt, matchesConfig, alias, owner }: StockCluster): string[] => [
    name,
    location,
    state,
    age(createdAt, now),
    matchesConfig === null ? '-' : matchesConfig ? 'matches' : 'differs',
    state === 'taken' ? (owner ?? '-') : '-',
    alias ?? '-',
  ];
  const heading = ['NAME', 'LOCATION', 'STATE', 'AGE', 'CONFIG', 'TAKEN BY', 'ALIAS'];
  const texts = stocks.map(({ name, ready, building, taken, clusters }) => [
    `Stock ${name}: ${ready} ready, ${building} building, ${taken} taken`,
    ...(clusters.length > 0
      ? [table([heading, ...clusters.map(row)], { optional: ['TAKEN BY', 'LOCATION'] })]
      : []),
    ...clusters.flatMap(({ name, state, reason }) =>
      reason ? prose(`${name} is ${state}: ${reason}`, 2) : [],
    ),
  ]);
  return texts.map((lines) => lines.join('\n')).join('\n\n');
}

export function stockChangeText(result: DrainResult | FillResult): string {
  const { name, deleted, skipped, failed } = result;
  const rows = [
    ...('built' in result ? result.built.map((each) => ['built', each.name, each.location, '']) : []),
    ...deleted.map((each) => ['deleted', each.name, each.location, each.reason]),
    ...skipped.map((each) => ['left', each.name, each.location, 'its API does not answer']),
  ];
  const lines = rows.length > 0 ? [table(rows)] : [];
  if ('built' in result) {
    const building = result.building > 0 ? `, and ${result.building} being built` : '';
    lines.push(`Stock ${name} has ${result.ready} of ${result.size} ready${building}.`);
  } else if (rows.length + failed.length === 0) lines.push(`Stock ${name} has no cluster to delete.`);
  return lines.join('\n');
}
