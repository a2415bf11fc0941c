import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { GketestEvent } from '../../../src/events.js';
import { copiesOnPath } from '../../../src/sandbox/tools/on-path.js';
import { loopbackEnv } from '../../support/loopback.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';

const BASICS = ['sh', 'env', 'tar', 'gzip', 'mkdir', 'chmod', 'sleep', 'ps'];

/** A machine with an empty cache, and nothing on PATH but a few basics and what the test puts there. */
export function bareMachine() {
  const folder = makeScratch("gketest tools é'");
  onTestFinished(() => removeScratch(folder));
  const bin = join(folder, 'bin');
  mkdirSync(bin);
  for (const name of BASICS) {
    for (const path of copiesOnPath(name, process.env).slice(0, 1)) symlinkSync(path, join(bin, name));
  }
  const log = join(folder, 'calls');
  const env: NodeJS.ProcessEnv = {
    ...loopbackEnv(folder),
    PATH: bin,
    XDG_CACHE_HOME: join(folder, 'cache'),
    CALLS: log,
    // Whatever goes wrong, no download leaves this machine.
    https_proxy: 'http://127.0.0.1:1',
    no_proxy: '',
    NO_PROXY: '',
    MAMBA_EXE: undefined,
    CONDA_EXE: undefined,
  };
  const events: GketestEvent[] = [];
  return {
    folder,
    env,
    events,
    options: { env, emit: (event: GketestEvent) => void events.push(event) },
    /** Writes a shell script, on PATH unless `name` leads elsewhere, that logs each call. */
    program(name: string, body: string): string {
      const path = join(bin, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `#!/bin/sh\necho "\${0##*/} $*" >> "$CALLS"\n${body}\n`, { mode: 0o755 });
      return path;
    },
    calls: (): string[] => (existsSync(log) ? readFileSync(log, 'utf8').trimEnd().split('\n') : []),
  };
}

/** The body of a stand-in for conda, which puts every tool but gcloud into the prefix. */
export const FILL_PREFIX = `mkdir -p "$4/bin"
for tool in kubectl helm etcd kube-apiserver kube-controller-manager kube-scheduler; do
  printf '#!/bin/sh\\necho installed\\n' > "$4/bin/$tool"
  chmod +x "$4/bin/$tool"
done`;
