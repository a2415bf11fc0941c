// The first that matches wins.
const REMEDIES: [metric: RegExp, remedy: string][] = [
  [/LOCAL_SSD/, "lower a pool's `localSsds` or `nodes`"],
  [/SSD/, "lower a pool's `diskSizeGb` or `nodes`, or give it `diskType: pd-standard`"],
  [/DISKS|HDB|HYPERDISK/, "lower a pool's `diskSizeGb` or `nodes`"],
  [/GPU/, "lower a pool's `accelerator.count` or `nodes`"],
  [/PREEMPTIBLE/, 'give a pool a smaller `machineType`, fewer `nodes` or `spot: false`'],
  [/CPU/, 'give a pool a smaller `machineType` or fewer `nodes`'],
  [/IN_USE_ADDRESSES/, "lower a pool's `nodes`, or set `privateNodes`"],
  [/INSTANCE_(GROUP|TEMPLATE)/, 'have fewer `pools` or `nodeLocations`'],
  [/SUBNETWORKS/, 'name an existing `subnetwork`'],
  [/FIREWALLS/, 'have fewer `firewall` rules'],
];

export function quotaMetricsIn(text: string): string[] {
  const mentions = text.matchAll(/(?:quota|resource) \\?["']([A-Z][A-Z0-9_-]+)\\?["']/gi);
  return [...new Set([...mentions].map(([, metric = '']) => metric))];
}

/** Names the config keys that would lower the need. */
export function quotaHint(metrics: string[]): string {
  const remedies = metrics.flatMap((metric) => REMEDIES.find(([pattern]) => pattern.test(metric))?.[1] ?? []);
  const less = [...new Set(remedies)].join('; and ') || "lower a pool's `nodes`";
  return `To need less, ${less}. Or ask for more quota, or free some with \`gketest gc\`. The zones of a region share its quota.`;
}
