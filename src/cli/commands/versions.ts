import type { Command } from 'commander';
import type { VersionList } from '../../model/reports.js';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { table } from '../render/table.js';
import type { Session } from '../session.js';
import { libraryOptions, readScope } from '../target.js';

function versionTable(offered: VersionList): string {
  const rows = Object.entries({ ...offered.channels, none: offered }).flatMap(([channel, each]) =>
    each.versions.map((version) => [channel, version, version === each.default ? 'default' : '']),
  );
  return table([['CHANNEL', 'VERSION'], ...rows]);
}

async function versions(session: Session): Promise<void> {
  const target = await readScope(session);
  const { listVersions } = await import('../../library/project.js');
  const [location] = [target.location].flat();
  const offered = await listVersions(libraryOptions(session, { ...target, location }));
  session.result(offered, versionTable(offered));
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'versions',
    summary: 'list the versions on offer, by channel',
    examples: [
      'gketest versions --location us-east1-b',
      'gketest versions --json | jq -r .channels.regular.default',
    ],
    options: [...targetOptions(), jsonOption()],
    timings: 'line',
    action: versions,
  });
}
