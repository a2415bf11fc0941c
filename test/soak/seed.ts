// Plays one seed in a sandbox of its own.
import { startSandbox } from '../support/sandbox.js';
import { Dice } from './dice.js';
import { disks } from './scenarios/disks.js';
import { expiry } from './scenarios/expiry.js';
import { firewall } from './scenarios/firewall.js';
import { group } from './scenarios/group.js';
import { leaks } from './scenarios/leaks.js';
import { autopilot, lifeCycle } from './scenarios/life-cycle.js';
import { namesakes } from './scenarios/namesakes.js';
import { passing } from './scenarios/passing.js';
import { replace } from './scenarios/replace.js';
import { stock } from './scenarios/stock.js';
import { Stage } from './stage.js';
import { seedNeighbours } from './strangers.js';

export interface Report {
  summary: string;
  violations: string[];
  transcript: string[];
  drawn?: Stage['drawn'];
}

export const SCENARIOS = {
  'life-cycle': lifeCycle,
  disks,
  namesakes,
  leaks,
  expiry,
  replace,
  passing,
  stock,
  autopilot,
  group,
  firewall,
};

/** Seeds take these in turn, so any 25 in a row have the same mix. */
const ROTA = `disks life-cycle passing group leaks
  disks namesakes expiry life-cycle stock
  disks passing autopilot firewall leaks
  disks firewall replace passing life-cycle
  disks namesakes expiry group stock`.split(/\s+/) as (keyof typeof SCENARIOS)[];

export function scenarioOf(seed: number): keyof typeof SCENARIOS {
  return ROTA[seed % ROTA.length] ?? 'disks';
}

/** `bin` is another build's bin/gketest.js. */
export async function playSeed(seed: number, bin?: string): Promise<Report> {
  const sandbox = await startSandbox({ controlPlanes: false });
  const stage = new Stage(sandbox, new Dice(seed), bin);
  const { violations, transcript, drawn, strangers } = stage;
  try {
    await strangers.add(() => seedNeighbours(sandbox));
    await sandbox.configure({ operationSeconds: 0.8, variation: 0.9, seed });
    await SCENARIOS[scenarioOf(seed)](stage);
    await stage.collect();
  } catch (error) {
    stage.demand(false, 'crash', `the scenario broke off: ${error}`);
  }
  try {
    for (const harm of await strangers.harms()) stage.demand(false, 'harm', harm);
    transcript.push(stage.backgroundLog());
  } finally {
    await sandbox.stop();
  }
  return { summary: drawn.map(({ name }) => name).join(', '), violations, transcript, drawn };
}
