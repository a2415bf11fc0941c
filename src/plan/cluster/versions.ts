import { refuse } from '../../config/faults.js';
import type { Config } from '../../config/types.js';
import { compareVersions, matchesVersion, minorOf } from '../../config/version.js';
import type { Cluster, ServerConfig } from '../../gcloud/replies.js';
import type { VersionList } from '../../model/reports.js';

/** The versions that one cluster can have, newest first. */
export interface Offer {
  default: string;
  versions: string[];
  /** Completes "on offer …". */
  where: string;
  /** All of them, to say where else a version is to be had. */
  channels?: VersionList['channels'];
}

const NEAREST_SHOWN = 5;
/** In order of preference. GKE never puts a cluster in extended unless it is named. */
const STANDARD_CHANNELS = ['regular', 'stable', 'rapid'] as const;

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

/** Without a channel, what the standard channels have between them. */
export function offerFor(serverConfig: ServerConfig, location: string, channel: string | undefined): Offer {
  const list = versionList(serverConfig);
  const { channels } = list;
  if (channel === 'none') return { ...list, where: `in ${location}` };
  const where = `in ${channel ? `the ${channel} channel` : 'the standard channels'} of ${location}`;
  const { default: usual = '' } = channels[channel ?? 'regular'] ?? {};
  return { default: usual, versions: versionsIn(list, channel), where, channels };
}

/** Newest first. Without a channel, those that a config which names none can have. */
export function versionsIn({ channels, versions }: VersionList, channel: string | undefined): string[] {
  if (channel === 'none') return versions;
  const names = channel ? [channel] : STANDARD_CHANNELS;
  return newestFirst([...new Set(names.flatMap((name) => channels[name]?.versions ?? []))]);
}

/** Whether a new cluster's plan depends on the versions on offer. */
export function needsVersions({ version, containerd, pools }: Config): boolean {
  return (
    Boolean(version ?? containerd) || Object.values(pools).some((pool) => pool.version ?? pool.containerd)
  );
}

/** A new cluster's config with exact versions, and the channel that has them. */
export function withVersions(config: Config, serverConfig: ServerConfig, location: string): Config {
  const { version: wanted = 'default' } = config;
  const newest = resolveVersion(wanted, offerFor(serverConfig, location, config.channel));
  // Where several patches would do, a steadier channel's is better than the very newest.
  const fitting = wanted === 'oldest' ? `1.${minorOf(newest)}` : /^\d/.test(wanted) ? wanted : newest;
  const hasIt = (name: string): boolean =>
    offerFor(serverConfig, location, name).versions.some((version) => matchesVersion(version, fitting));
  const channel = config.channel ?? STANDARD_CHANNELS.find(hasIt);
  const offer = offerFor(serverConfig, location, channel);
  const version = resolveVersion(fitting, offer);
  const pools = Object.entries(config.pools).map(([name, pool]) => {
    if (!pool.version || matchesVersion(version, pool.version)) return [name, pool];
    return [name, { ...pool, version: resolveVersion(pool.version, offer) }];
  });
  return { ...config, version, channel, pools: Object.fromEntries(pools) };
}

/** The newest version on offer that fits `wanted`: a version, the start of one, or an alias. */
export function resolveVersion(wanted: string, offer: Offer): string {
  const { versions, where, channels = {} } = offer;
  const aliases: Record<string, string | undefined> = {
    latest: versions[0],
    default: offer.default,
    oldest: versions.find((version) => minorOf(version) === minorOf(versions.at(-1) ?? '')),
  };
  const fits = (version: string): boolean => matchesVersion(version, wanted);
  const found = aliases[wanted] || versions.find(fits);
  if (found) return found;
  const distance = (version: string): number => Math.abs(minorOf(version) - minorOf(wanted)) || 0;
  const nearest = newestFirst(versions.toSorted((a, b) => distance(a) - distance(b)).slice(0, NEAREST_SHOWN));
  const others = Object.keys(channels).filter((name) => channels[name]?.versions.some(fits));
  const cause = `Version ${wanted} is not on offer ${where}. The nearest: ${nearest.join(', ') || 'none'}.`;
  if (others.length === 0)
    return refuse(cause, 'A minor alone takes its newest patch. `gketest versions` lists them all.');
  const who = others.length === 1 ? `the ${others} channel has` : `the channels ${others.join(', ')} have`;
  const price = others.join() === 'extended' ? ', which costs more' : '';
  return refuse(`${cause} Only ${who} it.`, `Choose another version, or set channel: ${others[0]}${price}.`);
}

function newestFirst(versions: string[]): string[] {
  return versions.toSorted((a, b) => compareVersions(b, a));
}
