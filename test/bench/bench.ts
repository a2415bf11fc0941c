import { cpus, totalmem } from 'node:os';
import { cancel } from './cancel.js';
import { commands } from './commands.js';
import { gc } from './gc.js';
import { group } from './group.js';
import { alone, full, peers, varied } from './life-cycle.js';
import { sandboxStart } from './sandbox-start.js';
import { scale } from './scale.js';
import { stock, warm } from './stock.js';
import { TRIAL } from './times.js';

const USUAL = { stock, peers, varied, group, commands, scale, gc, cancel, start: sandboxStart };
const SECTIONS = { ...USUAL, alone, full, warm };

export async function bench(args) {
  const names = args.filter((word) => word !== '--trial');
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
  if (TRIAL) console.log('This is a trial: its figures mean nothing.');
  for (const name of names.length > 0 ? names : Object.keys(USUAL)) await SECTIONS[name]();
}
