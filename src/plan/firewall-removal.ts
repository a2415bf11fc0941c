import type { Scope } from '../gcloud/gcloud.js';
import type { OwnRule } from '../model/firewall.js';
import { LABEL } from '../model/labels.js';
import { nodeTagOf } from '../model/node-tag.js';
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
    const lost = Object.keys(deed.peers).filter((tag) => isGone(tag) && !targetTags.includes(tag));
    if (lost.length === 0) return [];
    const peers = Object.fromEntries(Object.entries(deed.peers).filter(([tag]) => !lost.includes(tag)));
    const ranges = lost
      .map((tag) => deed.peers[tag])
      .filter((range) => !Object.values(peers).some((each) => each === range));
    const keptRanges = sourceRanges.filter((range) => !ranges.includes(range));
    const keptTags = sourceTags.filter((tag) => !lost.includes(tag));
    // A rule with no source is open to the world, and somebody may have taken its own cluster out.
    const own = nodeTagOf({
      ...deed,
      name: deed.cluster,
      resourceLabels: deed.run ? { [LABEL.run]: deed.run } : {},
    });
    const flags = [
      `--source-ranges=${keptRanges}`,
      `--source-tags=${keptRanges.length + keptTags.length > 0 ? keptTags : own}`,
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
