import { cpus, totalmem } from 'node:os';
import { commands } from './commands.js';
import { alone, full, peers, varied } from './life-cycle.js';
import { sandboxStart } from './sandbox-start.js';
import { scale } from './scale.js';

const SECTIONS = { peers, varied, commands, scale, start: sandboxStart, alone, full };
const USUAL = ['peers', 'varied', 'commands', 'scale', 'start'];

export async function bench(names) {
  const unknown = names.filter((name) => !Object.hasOwn(SECTIONS, name));
  if (unknown.length > 0) {
    console.error(`No section ${unknown.join(', ')}. Choose among: ${Object.keys(SECTIONS).join(', ')}.`);
    process.exitCode = 2;
    return;
  }
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${memory} GiB, Node ${process.version}. GKE's side is simulated.`,
  );
  for (const name of names.length > 0 ? names : USUAL) await SECTIONS[name]();
}
