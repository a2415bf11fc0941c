import { compareVersions, matchesVersion, minorOf } from '../../config/version.js';
import { GketestError } from '../../errors.js';
import type { Cluster, ServerConfig } from '../../gcloud/replies.js';
import type { VersionList } from '../../model/reports.js';

/** The versions that one cluster can have, newest first. */
export interface Offer {
  default: string;
  versions: string[];
  /** Completes "on offer …". */
  where: string;
}

const NEAREST_SHOWN = 5;

/** Lower case; `none` outside a channel. */
export function channelOf({ releaseChannel }: Cluster): string {
  const channel = releaseChannel?.channel?.toLowerCase() ?? 'unspecified';
  return channel === 'unspecified' ? 'none' : channel;
}

export function versionList({
  defaultClusterVersion,
  validMasterVersions,
  channels,
}: ServerConfig): VersionList {
  const byChannel = channels.map(({ channel, defaultVersion, validVersions }) => [
    channel.toLowerCase(),
    { default: defaultVersion, versions: newestFirst(validVersions) },
  ]);
  return {
    default: defaultClusterVersion,
    versions: newestFirst(validMasterVersions),
    channels: Object.fromEntries(byChannel),
  };
}

export function offerFor(serverConfig: ServerConfig, location: string, channel: string | undefined): Offer {
  const { channels, ...outsideChannels } = versionList(serverConfig);
  if (!channel || channel === 'none') return { ...outsideChannels, where: `in ${location}` };
  return {
    default: '',
    versions: [],
    ...channels[channel],
    where: `in the ${channel} channel of ${location}`,
  };
}

/**
 * The version of a new cluster. With no channel given, GKE enrols a cluster in one that has its version,
 * so the regular channel's patch is preferred: the very newest would put it in rapid.
 */
export function initialVersion(
  wanted: string,
  serverConfig: ServerConfig,
  location: string,
  channel: string | undefined,
): string {
  const regular = channel ? [] : offerFor(serverConfig, location, 'regular').versions;
  return (
    regular.find((version) => matchesVersion(version, wanted)) ??
    resolveVersion(wanted, offerFor(serverConfig, location, channel))
  );
}

/** The newest version on offer that fits `wanted`: a version, the start of one, or an alias. */
export function resolveVersion(wanted: string, offer: Offer): string {
  const { versions, where } = offer;
  const aliases: Record<string, string | undefined> = {
    latest: versions[0],
    default: offer.default,
    oldest: versions.find((version) => minorOf(version) === minorOf(versions.at(-1) ?? '')),
  };
  const found = aliases[wanted] || versions.find((version) => matchesVersion(version, wanted));
  if (found) return found;
  const distance = (version: string): number => Math.abs(minorOf(version) - minorOf(wanted)) || 0;
  const nearest = newestFirst(versions.toSorted((a, b) => distance(a) - distance(b)).slice(0, NEAREST_SHOWN));
  throw new GketestError(
    'bad-input',
    `Version ${wanted} is not on offer ${where}. The nearest: ${nearest.join(', ') || 'none'}.`,
    {
      hint: 'A minor such as 1.33 takes its newest patch. `gketest versions` lists them all.',
    },
  );
}

function newestFirst(versions: string[]): string[] {
  return versions.toSorted((a, b) => compareVersions(b, a));
}
