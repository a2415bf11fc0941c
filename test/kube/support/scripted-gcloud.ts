import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../../src/process/read-file.js';
import type { TestSite } from './site.js';

const SCRIPT = `#!/bin/sh
cd "\${0%/*}" && echo "$* $CLOUDSDK_CORE_PROJECT $https_proxy" >> calls
while [ -e hang ]; do sleep 0.1; done
[ -e error-once ] && cat error-once >&2 && rm error-once && exit 1
[ -e error ] && cat error >&2 && exit 1
echo 'WARNING: a -> b' >&2
echo "token-$(grep -c . calls) $(cat expiry 2>/dev/null)"
`;

export interface ScriptedGcloud {
  calls(): string[];
  /** `expiry` and the errors are what it prints; while `hang` is there, it does not answer. */
  file(name: 'expiry' | 'error' | 'error-once' | 'hang'): string;
}

/**
 * Puts first on PATH a gcloud that numbers its tokens, for cases that the real one cannot be made
 * to show or that would start it dozens of times. test/e2e/tokens.test.ts uses the real one.
 */
export function scriptGcloud(site: TestSite): ScriptedGcloud {
  const bin = join(site.folder, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'gcloud'), SCRIPT, { mode: 0o755 });
  // The helper's pauses between tries are cut short.
  writeFileSync(join(bin, 'sleep'), '#!/bin/sh\ncase $1 in 0.*) exec /bin/sleep "$1" ;; esac\n', {
    mode: 0o755,
  });
  site.env.PATH = `${bin}:${site.env.PATH}`;
  return {
    calls: () => (readText(join(bin, 'calls')) ?? '').split('\n').filter(Boolean),
    file: (name) => join(bin, name),
  };
}
