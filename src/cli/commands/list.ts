import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { jsonOption, locationOf, targetOptions } from '../options.js';
import { clusterTable } from '../render/cluster.js';
import type { CliSession } from '../session.js';
import { libraryOptions, readScope } from '../target.js';

async function list(session: CliSession): Promise<void> {
  const target = await readScope(session);
  const { listClusters } = await import('../../library/project.js');
  // A config's location must not hide a forgotten cluster elsewhere.
  const location = locationOf(session.flags) && target.location;
  if (Array.isArray(location)) {
    throw new GketestError('bad-input', 'list takes one location.', {
      hint: 'Leave it out to see them all.',
    });
  }
  const found = await listClusters(libraryOptions(session, { ...target, location }));
  if (found.unreachable.length > 0) {
    const message = `Clusters may be missing from the list: ${found.unreachable.join(', ')} did not answer.`;
    session.emit({ type: 'warning', message });
  } else if (found.clusters.length === 0)
    session.emit({ type: 'note', message: 'No clusters of gketest were found.' });
  session.result(found, found.clusters.length > 0 ? clusterTable(found.clusters) : undefined);
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'list',
    summary: "list gketest's clusters in the project",
    description:
      "List gketest's clusters in the project, or with --location in one place, with owner, age and time left.",
    examples: ['gketest list --project my-project', "gketest list --json | jq -r '.clusters[].name'"],
    options: [...targetOptions(), jsonOption()],
    timings: 'line',
    action: list,
  });
}
