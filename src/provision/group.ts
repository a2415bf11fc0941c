// A group's way through a deploy: every member is planned before any is changed, and all are built side by side.
import { memberConfigs } from '../config/members.js';
import { boundsOf } from '../config/target.js';
import type { Config } from '../config/types.js';
import type { Custody } from '../custody/custody.js';
import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Findings } from '../model/findings.js';
import type { Party } from '../model/firewall.js';
import { aboutMember, byMember, mapMembers } from '../model/group.js';
import { LABEL } from '../model/labels.js';
import { type Match, matchName } from '../model/names.js';
import type { Session } from '../model/session.js';
import { checkMachine } from '../observe/preflight.js';
import { admitsClusters } from '../plan/firewall.js';
import { sideBySide } from '../process/wait.js';
import { NameTaken } from '../rounds/creation.js';
import { prepareFirewall } from '../rounds/firewall.js';
import { bringUp, locationsFor, type Order, prepare } from './cluster.js';

/** By member, what was found in the end. Without `clusters`, the config applies to each member that exists. */
export async function bringUpGroup(
  session: Session,
  group: Order,
  custody: Custody,
  { listing, match }: { listing: Cluster[]; match: Match },
): Promise<Record<string, Findings | undefined>> {
  const [first] = match.clusters;
  if (first && group.exclusive) throw new NameTaken(first, group.name);
  if (first && !match.group) {
    throw new GketestError(
      'bad-input',
      `${group.name} is a cluster in ${first.location}, so a group cannot have that name.`,
      {
        hint: 'Choose another name.',
      },
    );
  }
  const live = byMember(match.clusters);
  const configs = group.config.clusters
    ? memberConfigs(group.config, group.name)
    : await mapMembers(live, ({ name, location }): Config => ({ ...group.config, name, location }));
  for (const [member, { name }] of Object.entries(live)) {
    const message = `Cluster ${name} is in the group but not in the config, and is left as it is.`;
    if (!configs[member]) session.emit({ type: 'note', message });
  }

  const members = await mapMembers(configs, (own, member) => {
    const { name = '' } = own;
    const [found] = matchName(listing, { name, locations: boundsOf(own) }).clusters;
    if (found && found.resourceLabels[LABEL.group] !== group.name) throw new NameTaken(found);
    const config = { ...own, labels: { ...own.labels, [LABEL.group]: group.name, [LABEL.member]: member } };
    return { config, name, run: `${group.run}-${member}`, found };
  });
  const peers = Object.values(members).map(({ config, name, run, found }): Party => {
    const [location = ''] = locationsFor(session, config, found);
    return found && found.status !== 'STOPPING'
      ? found
      : { name, location, resourceLabels: { [LABEL.run]: run } };
  });
  const prepared = await mapMembers(members, async ({ found, ...own }, member) => {
    const inner = aboutMember(session, member);
    const order = { ...group, ...own, peers, workloads: await checkMachine(inner, own.config) };
    return { order, round: await prepare(inner, order, custody, { found }) };
  });
  const builds = Object.entries(prepared).map(([member, { order, round }]) => async (signal: AbortSignal) => {
    try {
      return [
        member,
        await bringUp({ ...aboutMember(session, member), signal }, order, custody, round),
      ] as const;
    } catch (error) {
      await custody.answered(signal);
      throw error;
    }
  });
  const built = Object.fromEntries(await sideBySide(session.signal, builds));

  // A member that came late, or went on to another location, is not yet in the others' rules.
  const clusters = Object.values(built).flatMap((findings) => findings?.cluster ?? []);
  await mapMembers(prepared, async ({ order: { config }, round }, member) => {
    const own = built[member]?.cluster;
    const admitted = round.findings.parties ?? peers;
    if (
      !own ||
      !admitsClusters(config) ||
      clusters.every(({ id }) => admitted.some((peer) => peer.id === id))
    )
      return;
    const inner = aboutMember(session, member);
    await execute(inner, await prepareFirewall(inner, { config, peers: clusters }, own));
  });
  return built;
}
