// The values that Tab offers. They come from this machine alone: asking GKE would take a second.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { localClusters } from '../../kube/cluster-folder.js';
import { usesSandbox } from '../../library/site.js';
import { packageFile } from '../../package-files.js';
import { gketestHome } from '../../process/home.js';
import { sandboxHome } from '../../sandbox/daemon/record.js';
import { FAULT_KINDS } from '../../sandbox/faults/catalog.js';
import { REQUEST_KINDS } from '../../sandbox/faults/requests.js';

/** How to find the values of a command's argument or option, where they can be known. */
export function valuesFor(
  command: string,
  name: string,
  words: string[],
): (() => readonly string[]) | undefined {
  if (name === 'preset') return presets;
  if (command === 'sandbox fault') {
    return { kind: () => FAULT_KINDS, request: () => REQUEST_KINDS, cluster: () => clusterNames(true) }[name];
  }
  // `run` refuses a name that exists.
  if (name !== 'name' || command === 'run') return undefined;
  return () => clusterNames(words.includes('--sandbox') || usesSandbox({}));
}

function presets(): string[] {
  const files = readdirSync(packageFile('config', 'presets')).filter((file) => file.endsWith('.yaml'));
  return files.map((file) => basename(file, '.yaml'));
}

function clusterNames(sandbox: boolean): string[] {
  const home = gketestHome(process.env);
  return localClusters({ home: sandbox ? sandboxHome(home) : home }).map(({ name }) => name);
}
