// A config with `clusters` describes a group. Each member is its entry laid over the rest of the config.
import { madeValid } from './made-valid.js';
import type { Config, Member, Settings } from './types.js';

/** Maps from which `false` drops an entry. */
const DROPPABLE = ['pools', 'addons', 'firewall'] as const;

/** By member, in the config's order, the whole config of the cluster GROUP-MEMBER. Empty without `clusters`. */
export function memberConfigs({ clusters = {}, ...shared }: Config, group: string): Record<string, Config> {
  const members = Object.entries(clusters).map(([member, own]) => {
    const whole: Settings = { ...shared, ...own, name: `${group}-${member}` };
    for (const key of DROPPABLE) {
      const kept = Object.entries(whole[key] ?? {}).filter(([, entry]) => entry !== false);
      const staysEmpty = key === 'firewall' && whole[key] !== undefined;
      whole[key] = kept.length > 0 || staysEmpty ? Object.fromEntries(kept) : undefined;
    }
    return [member, madeValid<Config>(JSON.parse(JSON.stringify(whole)))];
  });
  return Object.fromEntries(members);
}

/** What a resolved config keeps of a member: the keys in which it differs, each with its whole value. */
export function memberEntry(shared: Config, whole: Config): Member {
  const own: Settings = { nodeLocations: shared.nodeLocations && [], ...whole };
  for (const key of DROPPABLE) {
    const dropped = Object.keys(shared[key] ?? {}).map((name) => [name, false]);
    if (shared[key]) own[key] = { ...Object.fromEntries(dropped), ...whole[key] };
  }
  const differs = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(shared[key as keyof Config]);
  return Object.fromEntries(Object.entries(own).filter(differs));
}
