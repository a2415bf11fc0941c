import type { GketestEvent } from '../../src/events.js';
import { installCondaPackages } from '../../src/sandbox/tools/conda.js';
import { ensureTools, SANDBOX_TOOLS } from '../../src/sandbox/tools/ensure.js';
import { preloadGcloud } from './preloaded/gcloud.js';

/** Installs every tool that a test asks for, so that no test needs the network. */
export default async function setup(): Promise<() => Promise<void>> {
  const emit = (event: GketestEvent): void => {
    if (event.type === 'step-start') console.error(event.description);
  };
  const options = { env: process.env, emit };
  await ensureTools(SANDBOX_TOOLS, options);
  await ensureTools(['gcloud'], { ...options, pinned: true });
  await installCondaPackages(['actionlint'], options);
  return preloadGcloud();
}
