// The one rule that turns a name and locations into clusters.
import { GketestError } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import { callOf, isGketests, LABEL, madeBy, runOf } from './labels.js';

/** What a command is about. */
export interface Target {
  /** A cluster's name, its alias, or a group's name. */
  name: string;
  /** They bound the search. With none, it covers the project. */
  locations?: string[] | undefined;
  /** This very cluster, and no later one of its name. */
  pinned?: Cluster | undefined;
  /** Whatever the call of this id has made, and nothing else. */
  runId?: string | undefined;
}

export interface Match {
  /** A group's members. Otherwise the cluster, and then what the call that made it left in other locations. */
  clusters: Cluster[];
  group?: boolean;
  /** With no match, a location out of bounds where the name is in use. */
  elsewhere?: string | undefined;
}

export function matchName(listing: Cluster[], { name, locations = [], runId }: Target): Match {
  if (runId) {
    const made = listing.filter((cluster) => madeBy(cluster, runId));
    return { clusters: made, group: made.some((cluster) => LABEL.group in cluster.resourceLabels) };
  }
  const inBounds = ({ location }: Cluster): boolean => locations.length === 0 || locations.includes(location);
  const clusters = withoutFormerHolders(
    listing,
    listing.filter((each) => inBounds(each) && goesBy(each, name)),
    name,
  );
  const labelled = (key: string): Cluster[] =>
    clusters.filter((cluster) => isGketests(cluster) && cluster.resourceLabels[key] === name);
  const meanings = {
    'a cluster': clusters.filter((cluster) => cluster.name === name),
    'the alias of a cluster': labelled(LABEL.alias).filter((cluster) => cluster.name !== name),
    'a group': labelled(LABEL.group),
  };
  const [first, second] = Object.entries(meanings).filter(([, found]) => found.some(inBounds));
  if (!first) return { clusters: [], elsewhere: Object.values(meanings).flat()[0]?.location };
  if (second) {
    const found = [...first[1], ...second[1]].map((cluster) => `${cluster.name} in ${cluster.location}`);
    throw new GketestError(
      'bad-input',
      `${name} is both ${first[0]} and ${second[0]}: ${found.join(', ')}.`,
      {
        hint: "Give a cluster's own name, and its --location.",
      },
    );
  }
  const [meaning, found] = first;
  const bounded = locations.length > 0;
  if (meaning !== 'a group') return { clusters: oneCall(name, found.filter(inBounds), bounded) };
  // A group spans locations, so the bounds take in whatever was made together with a member inside them.
  const calls = new Set(found.filter(inBounds).map(callOf));
  const ours = found.filter((cluster) => calls.has(callOf(cluster)));
  const members = [...new Set(ours.map((cluster) => cluster.name))].sort().flatMap((member) =>
    oneCall(
      member,
      ours.filter((cluster) => cluster.name === member),
      bounded,
    ),
  );
  return { clusters: members, group: true };
}

export function goesBy(cluster: Cluster, name: string): boolean {
  return cluster.name === name || (isGketests(cluster) && cluster.resourceLabels[LABEL.alias] === name);
}

/** With aliases a name can be given again at once, so a cluster that is being deleted gives way to any other. */
function withoutFormerHolders(clusters: Cluster[], holders: Cluster[], name: string): Cluster[] {
  if (holders.every((cluster) => cluster.name === name)) return clusters;
  const going = holders.filter(({ status }) => status === 'STOPPING');
  const former = going.length < holders.length ? going : going.slice(1);
  return clusters.filter((cluster) => !former.includes(cluster));
}

/** A call that moved on from a location may have left a cluster there, which has the same `gketest-run`. */
function oneCall(name: string, namesakes: Cluster[], bounded: boolean): Cluster[] {
  const living = namesakes.filter(({ status }) => status !== 'STOPPING' && status !== 'ERROR');
  const [chosen] = [...living, ...namesakes];
  if (!chosen) return [];
  const run = isGketests(chosen) && runOf(chosen);
  const twins = namesakes.filter(
    (cluster) => cluster !== chosen && isGketests(cluster) && runOf(cluster) === run,
  );
  // Within a list of locations, an earlier call's remains do not make the name ambiguous.
  const rivals = (bounded ? living : namesakes).filter(
    (cluster) => cluster !== chosen && !twins.includes(cluster),
  );
  if (rivals.length === 0) return [chosen, ...twins];
  const where = namesakes.map(({ location }) => location).join(' and ');
  throw new GketestError('bad-input', `There are clusters named ${name} in ${where}.`, {
    hint: 'Say which with --location.',
  });
}
