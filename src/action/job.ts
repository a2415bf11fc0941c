// Hands things to the job's later steps.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expiryText } from '../cli/render/cluster.js';
import type { ClusterInfo } from '../model/reports.js';
import { packageFile } from '../package-files.js';
import { shellLine } from '../process/quote.js';
import { addToPath, record, summarise } from './runner.js';

/** It runs on this step's Node.js, so the job needs none of its own. */
export function putGketestOnPath(env: NodeJS.ProcessEnv): void {
  const folder = mkdtempSync(join(env.RUNNER_TEMP || tmpdir(), 'gketest-'));
  const command = shellLine([process.execPath, packageFile('bin', 'gketest.js')]);
  writeFileSync(join(folder, 'gketest'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  addToPath(folder);
}

/** Turns the job's environment from `current` into `wanted`. The runner cannot unset a variable, only empty it. */
export function exportEnvironment(current: NodeJS.ProcessEnv, wanted: NodeJS.ProcessEnv): void {
  const names = Object.keys({ ...current, ...wanted });
  const changed = names.filter((name) => name !== 'PATH' && wanted[name] !== current[name]);
  record('ENV', Object.fromEntries(changed.map((name) => [name, wanted[name] ?? ''])));
  const folders = (env: NodeJS.ProcessEnv): string[] => env.PATH?.split(delimiter) ?? [];
  for (const folder of folders(wanted)) if (!folders(current).includes(folder)) addToPath(folder);
}

export function summariseClusters(clusters: ClusterInfo[]): void {
  const row = (cluster: ClusterInfo): string[] => [
    `\`${cluster.name}\`${'fromStock' in cluster && cluster.fromStock ? ', from stock' : ''}`,
    cluster.project,
    cluster.location,
    cluster.version,
    cluster.pools.map(({ name, totalNodes }) => `${name}: ${totalNodes ?? '?'}`).join(', '),
    expiryText(cluster),
  ];
  const heading = ['Cluster', 'Project', 'Location', 'Version', 'Nodes', 'Expires'];
  const rows = [heading, heading.map(() => '---'), ...clusters.map(row)];
  summarise(`### gketest\n\n${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
