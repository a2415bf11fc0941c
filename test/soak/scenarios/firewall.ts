// Firewall rules that are made, changed and removed with their cluster, beside copies of them.
import { seedRule } from '../seeding.js';
import { CONFIG, type Stage } from '../stage.js';
import { anyTroubles } from '../troubles.js';
import { end } from './life-cycle.js';

const OFFICE = '203.0.113.0/24';

export async function firewall(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  const place = stage.has('Autopilot', 25)
    ? { location: 'us-east1', autopilot: true }
    : { location: ['us-east1-b', 'us-central1-a'] };
  /** Each rule opens one port. */
  const wish = (ports: Record<string, number>): void => {
    const rules = Object.entries(ports).map(([key, port]) => [
      key,
      { allow: [`tcp:${port}`], from: [OFFICE] },
    ]);
    stage.configure({ ...place, waitFor: 'none', firewall: Object.fromEntries(rules) });
  };
  const demandOpen = async (ports: number[]): Promise<void> => {
    const { clusters, rules } = await stage.ours();
    const [cluster] = clusters.filter(({ status }) => status === 'RUNNING');
    const tags = cluster?.nodePoolAutoConfig?.networkTags?.tags ?? cluster?.nodePools[0]?.config.tags ?? [];
    const open = rules
      .filter(({ targetTags }) => tags.includes(targetTags[0]))
      .map(({ allowed, sourceRanges }) => `${allowed[0].ports} from ${sourceRanges}`);
    const wanted = ports.map((port) => `${port} from ${OFFICE}`);
    stage.demand(`${open.sort()}` === `${wanted.sort()}`, 'false success', `${open} are open, not ${wanted}`);
  };

  wish({ web: 443, game: 7000 });
  if (stage.has('run', 35)) {
    const troubles = anyTroubles(dice, ['createCluster', 'createFirewall', 'deleteFirewall'], 30);
    const during = async () => troubles.kill ?? demandOpen([443, 7000]);
    await stage.play({ line: `run ${CONFIG}`, removes: 'always', during, ...troubles });
    const { rules } = await stage.ours();
    return stage.demand(rules.length === 0, 'leak', 'run left its rules to gc');
  }
  const line = `deploy ${CONFIG}`;
  const troubles = anyTroubles(dice, ['createCluster', 'createFirewall'], 14);
  await stage.playUntilDone({ line, removes: 'on failure', ...troubles });
  await demandOpen([443, 7000]);

  const [{ name, description, targetTags }] = (await stage.ours()).rules;
  await stage.strangers.add(() => seedRule(sandbox, `${name}-copy`, { description, targetTags }));
  if (stage.has('rules change', 60)) {
    wish({ web: 8443, ssh: 22 });
    await stage.playUntilDone({
      line,
      ...anyTroubles(dice, ['createFirewall', 'updateFirewall', 'deleteFirewall'], 10),
    });
    await demandOpen([8443, 22]);
  }
  await end(stage, ['deleteCluster', 'deleteFirewall', 'deleteFirewall']);
}

/** Each member's rule admits exactly the pods of the members that there are. */
export async function demandMesh(stage: Stage): Promise<void> {
  const { clusters, rules } = await stage.ours();
  const pods = `${clusters.map(({ clusterIpv4Cidr }) => clusterIpv4Cidr).sort()}`;
  for (const { name, id } of clusters) {
    const admitted = rules.find(({ description }) => description.includes(id))?.sourceRanges.toSorted();
    stage.demand(`${admitted}` === pods, 'false success', `${name} admits ${admitted}, not ${pods}`);
  }
}
