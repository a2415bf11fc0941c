import { condaSpec, type InstallOptions, type ToolName } from './catalog.js';
import { installCondaPackages } from './conda.js';

export async function installTools(names: ToolName[], options: InstallOptions): Promise<void> {
  for (const spec of new Set(names.map(condaSpec))) await installCondaPackages([spec], options);
}
