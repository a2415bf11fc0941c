// The steps that make a cluster's firewall rules follow its config.
import { isDeepStrictEqual } from 'node:util';
import type { Config, FirewallRule as Wanted } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { FirewallRule } from '../gcloud/compute.js';
import type { Scope } from '../gcloud/gcloud.js';
import { type Deed, isKnown, type OwnRule, ownRules, type Parties, type Party } from '../model/firewall.js';
import { LABEL } from '../model/labels.js';
import { nodeTagOf } from '../model/node-tag.js';
import { computeStep, removalStep } from './compute.js';
import { inTurn, type Plan, type Step, type StepOf } from './step.js';

export function admitsClusters({ firewall = {} }: Config): boolean {
  return Object.values(firewall).some(({ from }) => from.includes('clusters'));
}

/** `rules` are all of the project's. */
export function planFirewall(scope: Scope, config: Config, all: Parties, rules: FirewallRule[]): Plan {
  const [own] = all;
  const needsRanges = admitsClusters(config);
  const parties: Parties = needsRanges ? all : [own];
  const wanted = Object.entries(config.firewall ?? {});
  const changes = wanted.flatMap(([key, rule]) => ruleStep(scope, key, rule, parties, rules) ?? []);
  const removals = ownRules(rules)
    .filter(({ name, deed }) => deed.id === own.id && !wanted.some(([key]) => ruleName(own, key) === name))
    .map(({ name, location }): Step => {
      const reason = 'the config no longer has it';
      return {
        ...removalStep(scope, 'firewall-rule', { kind: 'firewall-rule', name, location, reason }),
        optional: false,
      };
    });
  if (changes.length === 0 || parties.every((party) => isKnown(party, needsRanges)))
    return { steps: [...changes, ...removals] };
  const learn: Step = {
    kind: 'parties',
    id: 'parties',
    description: 'Read what GKE has chosen for the clusters',
    place: { name: own.name, location: own.location },
    parties,
    needsRanges,
    afterAccepted: ['create'],
  };
  return { steps: [...inTurn<Step>([learn, changes]), ...removals] };
}

/** Nothing if the rule is as wanted. What GKE has yet to choose is named in angle brackets. */
export function ruleStep(
  scope: Scope,
  key: string,
  wanted: Wanted,
  parties: Parties,
  rules: FirewallRule[],
): StepOf<'rule'> | undefined {
  const [own] = parties;
  const name = ruleName(own, key);
  const live = liveRule(name, own, rules);
  const named = wanted.from.filter((source) => source !== 'clusters');
  const pods = (wanted.from.includes('clusters') ? parties : []).map((party): [string, string] => [
    nodeTagOf(party),
    party.clusterIpv4Cidr ?? `<pod range of ${party.name}>`,
  ]);
  const deed: Deed = {
    gketest: 1,
    rule: name,
    cluster: own.name,
    location: own.location,
    id: own.id ?? `<id of ${own.name}>`,
    run: own.resourceLabels[LABEL.run],
    owner: own.resourceLabels[LABEL.owner],
    peers: Object.fromEntries(pods.map(([tag, range]) => [tag, named.includes(range) ? '' : range])),
  };
  const ranges = [...new Set([...named, ...pods.map(([, range]) => range)])];
  const tags = Object.keys(deed.peers);
  const to = { allow: wanted.allow.toSorted(), from: [...ranges, ...tags].sort(), to: [nodeTagOf(own)] };
  const from = live && effectOf(live);
  if (isDeepStrictEqual([from, live?.deed.id, live?.deed.peers], [to, deed.id, deed.peers])) return undefined;
  const flags = [
    ...(live ? [] : [`--network=${own.network ?? 'default'}`]),
    `--allow=${wanted.allow}`,
    `--source-ranges=${ranges}`,
    ...(live || tags.length > 0 ? [`--source-tags=${tags}`] : []),
    `--target-tags=${to.to}`,
    `--description=${JSON.stringify(deed)}`,
  ];
  return {
    ...computeStep(scope, 'firewall-rule', live ? 'update' : 'create', { name, location: 'global' }, flags),
    kind: 'rule',
    description: `${live ? 'Change' : 'Create'} firewall rule ${name} (${wanted.allow.join(', ')} from ${wanted.from.join(', ')})`,
    ...(live && { changes: [{ setting: `firewall.${key}`, class: 'in-place', from, to }] }),
    key,
    wanted,
    parties,
    live,
  };
}

function ruleName(own: Party, key: string): string {
  return `${nodeTagOf(own)}-${key}`;
}

/** One that the same call made for an earlier attempt in this place is ours too: that cluster is gone. */
function liveRule(name: string, own: Party, rules: FirewallRule[]): OwnRule | undefined {
  const found = rules.filter((rule) => rule.name === name);
  if (found.length === 0) return undefined;
  const [rule] = ownRules(found);
  const { id, run, cluster, location } = rule?.deed ?? {};
  const place = [own.resourceLabels[LABEL.run], own.name, own.location];
  if (rule && (id === own.id || (run && isDeepStrictEqual([run, cluster, location], place)))) return rule;
  throw new GketestError(
    'refused',
    `Firewall rule ${name} exists, and its description does not say that gketest made it for ${own.name}. It is left alone.`,
    { hint: 'Give the rule another name in the config, or delete that one yourself.' },
  );
}

function effectOf({ allowed, sourceRanges, sourceTags, targetTags }: FirewallRule): object {
  const allow = allowed.flatMap(({ IPProtocol, ports }) =>
    ports.length > 0 ? ports.map((port) => `${IPProtocol}:${port}`) : IPProtocol,
  );
  return { allow: allow.sort(), from: [...sourceRanges, ...sourceTags].sort(), to: targetTags };
}
