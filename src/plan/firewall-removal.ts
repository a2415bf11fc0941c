import type { Scope } from '../gcloud/gcloud.js';
import type { OwnRule } from '../model/firewall.js';
import { computeStep, removalStep } from './compute.js';
import type { StepOf } from './step.js';

/** Deletes the rules of clusters that are gone, and takes those clusters out of the others' rules. `isGone` gets ids and node tags. */
export function planRuleRemoval(
  scope: Scope,
  rules: OwnRule[],
  isGone: (key: string) => boolean,
): StepOf<'compute'>[] {
  return rules.flatMap(({ name, location, deed, sourceRanges, sourceTags, targetTags }) => {
    if (isGone(deed.id)) {
      const reason = `made for cluster ${deed.cluster}`;
      return removalStep(scope, 'firewall-rule', { kind: 'firewall-rule', name, location, reason });
    }
    // Its own cluster stays among the sources, and has to: a rule with none is open to the world.
    const lost = Object.keys(deed.peers).filter((tag) => isGone(tag) && !targetTags.includes(tag));
    if (lost.length === 0) return [];
    const peers = Object.fromEntries(Object.entries(deed.peers).filter(([tag]) => !lost.includes(tag)));
    const ranges = lost
      .map((tag) => deed.peers[tag])
      .filter((range) => !Object.values(peers).some((each) => each === range));
    const flags = [
      `--source-ranges=${sourceRanges.filter((range) => !ranges.includes(range))}`,
      `--source-tags=${sourceTags.filter((tag) => !lost.includes(tag))}`,
      `--description=${JSON.stringify({ ...deed, peers })}`,
    ];
    const description = `Take deleted clusters out of firewall rule ${name}`;
    return {
      ...computeStep(scope, 'firewall-rule', 'update', { name, location }, flags),
      description,
      optional: true,
    };
  });
}
