// Stands in for GitHub's runner: the variables and files that it documents, and the entry points of action.yml.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { load } from 'js-yaml';
import { packageFile } from '../../src/package-files.js';
import { readStepOutputs } from '../support/step-outputs.js';

interface Manifest {
  inputs: Record<string, { default?: string }>;
  outputs: Record<string, unknown>;
  runs: { main: string; post: string };
}

export const MANIFEST = load(readFileSync(packageFile('action.yml'), 'utf8')) as Manifest;
const FILES = ['ENV', 'PATH', 'OUTPUT', 'STATE', 'STEP_SUMMARY'];

/** A job whose workspace is an empty folder inside `parent`. */
export function newJob(parent: string, baseEnv: NodeJS.ProcessEnv, root: string = packageFile()) {
  const workspace = mkdtempSync(join(parent, 'workspace-'));
  const temp = mkdtempSync(join(parent, 'temp-'));
  const env: NodeJS.ProcessEnv = { ...baseEnv, CI: 'true', GITHUB_WORKSPACE: workspace, RUNNER_TEMP: temp };

  function startStep(command: string[], variables: NodeJS.ProcessEnv = {}) {
    const folder = mkdtempSync(join(temp, 'files-'));
    const files = Object.fromEntries(FILES.map((name) => [`GITHUB_${name}`, join(folder, name)]));
    for (const file of Object.values(files)) writeFileSync(file, '');
    const options = { cwd: workspace, env: { ...env, ...variables, ...files }, extendEnv: false };
    const child = execa(command[0] ?? '', command.slice(1), {
      ...options,
      reject: false,
      all: true,
      stdin: 'ignore',
    });
    const ended = child.then(({ exitCode, stdout, all }) => {
      const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
      Object.assign(env, readStepOutputs(join(folder, 'ENV')));
      env.PATH = [...read('PATH').split('\n').filter(Boolean).reverse(), env.PATH].join(delimiter);
      const [outputs, state] = [
        readStepOutputs(join(folder, 'OUTPUT')),
        readStepOutputs(join(folder, 'STATE')),
      ];
      return { exitCode, stdout, log: all, outputs, state, summary: read('STEP_SUMMARY') };
    });
    return { child, ended };
  }

  /** Starts the main step. The inputs are evaluated again for the post step, as the runner does. */
  function uses(given: Record<string, string>) {
    const inputs = (status: string): NodeJS.ProcessEnv =>
      Object.fromEntries(
        Object.entries(MANIFEST.inputs).map(([name, input]) => [
          `INPUT_${name.toUpperCase()}`,
          given[name] ?? input.default?.replace(/^\$\{\{ job\.status \}\}$/, status) ?? '',
        ]),
      );
    const main = startStep([process.execPath, join(root, MANIFEST.runs.main)], inputs('success'));
    const post = async (status: 'success' | 'failure' | 'cancelled') => {
      const state = Object.entries((await main.ended).state).map(([key, value]) => [`STATE_${key}`, value]);
      const variables = { ...inputs(status), ...Object.fromEntries(state) };
      return startStep([process.execPath, join(root, MANIFEST.runs.post)], variables).ended;
    };
    return { ...main, post };
  }

  return { workspace, env, uses, run: (script: string) => startStep(['/bin/sh', '-ec', script]).ended };
}
