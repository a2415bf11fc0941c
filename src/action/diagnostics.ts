import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { printFolded, summarise, verbatim } from './runner.js';

const LISTINGS = /^([^/]+\/)?(nodes|pods|events)\.txt$/;
const LAST_LINES = 500;

/** A hosted runner's files end with the job, and no upload can follow a post step. Its log stays. */
export function printDiagnostics(folder: string): void {
  if (!existsSync(folder)) return;
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    LISTINGS.test(file),
  );
  for (const file of files.sort()) {
    printFolded(file, readFileSync(join(folder, file), 'utf8').split('\n').slice(-LAST_LINES).join('\n'));
  }
  summarise(
    `Diagnostics are saved in:\n\n${verbatim(folder)}\n\nThis step's log shows the nodes, pods and events.`,
  );
}
