import { invalid } from '../server/api-error.js';

export type Channel = 'RAPID' | 'REGULAR' | 'STABLE' | 'EXTENDED';

interface Offer {
  defaultVersion: string;
  /** Newest first. */
  validVersions: string[];
}

/** Newest first. The last patch of 1.33 and of 1.31 is in no channel, and only EXTENDED has 1.31. */
const ALL = [
  '1.36.2-gke.1346000',
  '1.36.1-gke.1120000',
  '1.35.7-gke.1027000',
  '1.35.6-gke.1250000',
  '1.35.5-gke.1163000',
  '1.34.3-gke.1500',
  '1.34.2-gke.1300',
  '1.34.1-gke.1100',
  '1.33.6-gke.1400',
  '1.33.5-gke.1200',
  '1.33.4-gke.1000',
  '1.33.3-gke.1100',
  '1.32.10-gke.1300',
  '1.32.9-gke.1100',
  '1.32.8-gke.1000',
  '1.31.14-gke.1200',
  '1.31.13-gke.1000',
  '1.31.12-gke.1100',
];

function matches(version: string, prefix: string): boolean {
  return version === prefix || version.startsWith(`${prefix}.`) || version.startsWith(`${prefix}-`);
}

function offer(defaultPatch: string, patches: string[]): Offer {
  const validVersions = ALL.filter((version) => patches.some((patch) => matches(version, patch)));
  return { defaultVersion: ALL.find((version) => matches(version, defaultPatch)) ?? '', validVersions };
}

const NO_CHANNEL = offer('1.33.5', ALL);
const CHANNELS: Record<Channel, Offer> = {
  RAPID: offer('1.34.2', ['1.36', '1.35.7', '1.34.3', '1.34.2', '1.33.6', '1.32.10']),
  REGULAR: offer('1.33.5', ['1.36.1', '1.35.6', '1.35.5', '1.34.2', '1.34.1', '1.33.5', '1.33.4', '1.32.9']),
  STABLE: offer('1.33.4', ['1.35.5', '1.34.1', '1.33.4', '1.32.9', '1.32.8']),
  EXTENDED: offer('1.33.5', ['1.36.1', '1.35.6', '1.34.2', '1.33.5', '1.32.9', '1.31.14', '1.31.13']),
};

export const IMAGE_TYPES = ['COS_CONTAINERD', 'UBUNTU_CONTAINERD'];

export const SERVER_CONFIG = {
  defaultClusterVersion: NO_CHANNEL.defaultVersion,
  validNodeVersions: ALL,
  defaultImageType: IMAGE_TYPES[0],
  validImageTypes: IMAGE_TYPES,
  validMasterVersions: ALL,
  channels: Object.entries(CHANNELS).map(([channel, versions]) => ({ channel, ...versions })),
};

function minor(version: string): number {
  return Number(version.split('.')[1]);
}

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

function pick(versions: string[], wanted: string): string | undefined {
  return versions.find((version) => wanted === 'latest' || matches(version, wanted));
}

function notOffered(role: 'Master' | 'Node', wanted: string): Error {
  return invalid(
    wanted.includes('-gke.')
      ? `${role} version "${wanted}" is unsupported.`
      : `No valid versions with the prefix "${wanted}" found.`,
  );
}

/** Where GKE enrols a cluster that names no channel: the most mature one that has its version, but never EXTENDED. */
export function implicitChannel(wanted: string | undefined): Channel {
  if (!wanted || wanted === '-') return 'REGULAR';
  if (wanted === 'latest') return 'RAPID';
  const standard = ['STABLE', 'REGULAR', 'RAPID'] as const;
  const channel = standard.find((name) => pick(CHANNELS[name].validVersions, wanted));
  if (!channel) throw notOffered('Master', wanted);
  return channel;
}

export function controlPlaneVersion(channel: Channel | undefined, wanted: string | undefined): string {
  const { defaultVersion, validVersions } = channel ? CHANNELS[channel] : NO_CHANNEL;
  if (!wanted || wanted === '-') return defaultVersion;
  const version = pick(validVersions, wanted);
  if (!version) throw notOffered('Master', wanted);
  return version;
}

/** A minor alone means its newest patch that does not lead the control plane. */
export function nodeVersion(master: string, wanted: string | undefined): string {
  if (!wanted || wanted === '-') return master;
  const allowed = ALL.filter((version) => compareVersions(version, master) <= 0);
  const version = pick(allowed, wanted) ?? pick(ALL, wanted);
  if (!version) throw notOffered('Node', wanted);
  if (!allowed.includes(version)) {
    throw invalid(`Node version "${version}" cannot be greater than current master version "${master}".`);
  }
  checkSkew(master, version);
  return version;
}

export function checkControlPlaneUpgrade(from: string, to: string, nodeVersions: string[]): void {
  const refusal = `Master cannot be upgraded to "${to}"`;
  if (minor(to) > minor(from) + 1) {
    throw invalid(`${refusal}: cannot upgrade the master more than a minor version at a time.`);
  }
  if (minor(to) < minor(from)) {
    throw invalid(`${refusal}: specified version is not newer than the current version "${from}".`);
  }
  for (const version of nodeVersions) checkSkew(to, version);
}

function checkSkew(master: string, node: string): void {
  if (minor(master) - minor(node) <= 2) return;
  throw invalid(`Node version "${node}" must be within two minor versions of master version "${master}".`);
}
