import type * as z from 'zod';
import type { Problem } from '../faults.js';
import { isMap } from '../merge.js';
import { slipInsteadOfMap } from '../read/syntax.js';
import { POOL_SETTINGS } from '../settings/pool.js';
import { byLikeness, likeliest, oneOf } from '../suggest.js';
import type { Path } from '../tree.js';

type Issue = z.core.$ZodIssue;

const MOST_KEYS_LISTED = 5;

/** What gcloud, Terraform and GKE's API call our keys. */
const OTHER_NAMES: Record<string, string[]> = {
  name: ['cluster', 'clusterName'],
  project: ['projectId'],
  location: ['zone', 'region', 'locations'],
  nodeLocations: ['zones', 'zone', 'location'],
  version: ['clusterVersion', 'kubernetesVersion', 'k8sVersion'],
  channel: ['releaseChannel'],
  subnetwork: ['subnet'],
  pools: ['nodePools'],
  nodes: ['numNodes', 'nodeCount', 'initialNodeCount', 'count', 'size', 'replicas'],
  machineType: ['instanceType', 'machine'],
  localSsds: ['localSsdCount'],
  labels: ['nodeLabels', 'resourceLabels'],
  taints: ['nodeTaints'],
  spot: ['preemptible'],
  min: ['minNodes', 'minNodeCount'],
  max: ['maxNodes', 'maxNodeCount'],
  after: ['dependsOn', 'needs'],
  valuesFiles: ['valueFiles', 'valuesFrom'],
  manifest: ['url', 'file', 'path'],
  linuxConfig: ['linuxNodeConfig'],
  hugepageConfig: ['hugepages'],
};

/** The validator's findings in our words. Parse with `reportInput`, which tells what was found. */
export function problemsOf(issues: Issue[], above: Path = []): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...above, ...(issue.path as Path)];
    if (issue.code === 'invalid_union') {
      // Only the alternative with the shape of the input has anything useful to say.
      const fitting = issue.errors.find((found) => !found.some(isWrongShape));
      return problemsOf(fitting ?? issue.errors[0] ?? [], path);
    }
    if (issue.code === 'invalid_type')
      return { path, message: wrongShape(issue.expected, issue.input, path) };
    const known = issue.code === 'custom' ? issue.params?.known : undefined;
    return { path, message: known ? unknownKey(path, known) : issue.message };
  });
}

function isWrongShape(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.every((found) => found.some(isWrongShape));
  return issue.code === 'invalid_type';
}

function wrongShape(expected: string, input: unknown, path: Path): string {
  if (input === undefined) return 'is missing. Add it.';
  const found = Array.isArray(input) ? 'a list' : isMap(input) ? 'a map' : 'a single value';
  if (expected === 'array') return `must be a list, but is ${found}. Write it like [a, b].`;
  if (expected !== 'object' && expected !== 'record') {
    return `must be a single value, but is ${found}. If it is text, put it in quotes.`;
  }
  const slip = slipInsteadOfMap(input);
  if (slip) return `must be a map, but is ${found}. ${slip}`;
  const key = path.length === 1 ? path[0] : undefined;
  let fix = 'Write key: value pairs, indented under it or in {braces}';
  if (key === 'pools') fix = 'Make each name a key, as in pools: {db: {nodes: 3}}';
  if (key === 'addons') fix = 'Make each name a key, as in addons: {crds: {manifest: ./crds.yaml}}';
  return `must be a map, but is ${found}. ${fix}${Array.isArray(input) ? ', with no dashes' : ''}.`;
}

function unknownKey(path: Path, known: string[]): string {
  const key = String(path.at(-1));
  if (/^[\w-]+[:=]\S/.test(key)) return 'is not a key. Write key: value, with a space after the colon.';
  const move = 'Move it under pools.default-pool, or under another pool.';
  const poolKeys =
    path.length === 1 ? Object.keys(POOL_SETTINGS).filter((name) => POOL_SETTINGS[name]?.key) : [];
  if (poolKeys.includes(key)) return `is a setting of a pool. ${move}`;
  const spellingsOf = (name: string): string[] => [name, ...(OTHER_NAMES[name] ?? [])];
  const spellings = known.flatMap(spellingsOf);
  const keysSpelt = (spelling = ''): string[] => known.filter((name) => spellingsOf(name).includes(spelling));
  const [meant] = keysSpelt(likeliest(key, spellings));
  if (meant) return `is not a known key. Did you mean ${meant}?`;
  const ofPool = likeliest(key, poolKeys);
  if (ofPool) return `is not a known key. Did you mean ${ofPool}, a setting of a pool? ${move}`;
  if (known.length <= MOST_KEYS_LISTED) return `is not a known key. Here you can set ${oneOf(known)}.`;
  const nearest = [...new Set(byLikeness(key, spellings).flatMap(keysSpelt))].slice(0, 3);
  const flags = known.includes('gcloudFlags') ? ' A gcloud flag that has no key goes in gcloudFlags.' : '';
  return `is not a known key. The nearest are ${nearest.join(', ')}.${flags}`;
}
