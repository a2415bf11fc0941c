import { type Command, InvalidArgumentError, Option } from 'commander';
import { CHANNELS, minorOf } from '../../config/version.js';
import type { VersionList } from '../../model/reports.js';
import { defineCommand } from '../define-command.js';
import { type Flags, jsonOption, targetOptions } from '../options.js';
import { table } from '../render/table.js';
import type { CliSession } from '../session.js';
import { libraryOptions, readScope } from '../target.js';

interface VersionFlags extends Flags {
  matrix?: number | true;
  channel?: string;
}

function parseCount(value: string): number {
  if (!/^[1-9]\d{0,5}$/.test(value)) throw new InvalidArgumentError('Expected a whole number, 1 or more.');
  return Number(value);
}

function versionTable(offered: VersionList, only: string | undefined): string {
  const channels = Object.entries({ ...offered.channels, none: offered }).filter(
    ([name]) => !only || name === only,
  );
  const rows = channels.flatMap(([channel, each]) =>
    each.versions.map((version) => [channel, version, version === each.default ? 'default' : '']),
  );
  return table([['CHANNEL', 'VERSION'], ...rows]);
}

async function versions(session: CliSession<VersionFlags>): Promise<void> {
  const { matrix, channel } = session.flags;
  const target = await readScope(session);
  const [{ listVersions }, { versionsIn }] = await Promise.all([
    import('../../library/project.js'),
    import('../../plan/cluster/versions.js'),
  ]);
  const [location] = [target.location].flat();
  const offered = await listVersions(libraryOptions(session, { ...target, location }));
  if (!matrix) return session.result(offered, versionTable(offered, channel));
  const minors = [...new Set(versionsIn(offered, channel).map((version) => `1.${minorOf(version)}`))];
  const newest = matrix === true ? minors : minors.slice(0, matrix);
  session.result(newest, JSON.stringify(newest));
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'versions',
    summary: 'list the versions on offer, by channel',
    examples: [
      'gketest versions --location us-east1-b',
      'gketest versions --json | jq -r .channels.regular.default',
      'gketest versions --matrix 3',
    ],
    options: [
      new Option(
        '--matrix [count]',
        'print the newest minors that can be deployed, as one line of JSON',
      ).argParser(parseCount),
      new Option('--channel <name>', "only this channel's versions").choices(CHANNELS),
      ...targetOptions(),
      jsonOption(),
    ],
    timings: 'line',
    action: versions,
  });
}
