import { loadConfig } from '../config/load.js';
import type { Config } from '../config/types.js';

/** Reads config files as the command line does: later ones win, and with none it reads ./gketest.yaml. */
export function readConfig(...files: string[]): Promise<Config> {
  return loadConfig({ files, env: process.env });
}
