// What a command picks up without being told: ./gketest.yaml and the GKETEST_ variables.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type MapTree, mapTree } from '../tree.js';

const DEFAULT_FILES = ['gketest.yaml', 'gketest.yml'];
const VARIABLES = { name: 'GKETEST_CLUSTER', project: 'GKETEST_PROJECT', location: 'GKETEST_LOCATION' };

export function configFiles(given: string[] | undefined, cwd: string): string[] {
  if (given?.length) return given;
  return DEFAULT_FILES.filter((file) => existsSync(join(cwd, file))).slice(0, 1);
}

export function environmentLayers(env: NodeJS.ProcessEnv, cwd: string): MapTree[] {
  return Object.entries(VARIABLES).flatMap(([key, variable]) => {
    const value = env[variable];
    const origin = { source: variable, folder: cwd };
    return value?.trim() ? [mapTree(origin, [[key, { kind: 'scalar', origin, value }]])] : [];
  });
}
