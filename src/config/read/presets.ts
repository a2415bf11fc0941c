import { readdir } from 'node:fs/promises';
import { packageFile } from '../../package-files.js';
import { type Fault, Unreadable } from '../faults.js';
import { oneOf } from '../suggest.js';
import { isBlank, type MapTree } from '../tree.js';
import { fileLayer, readConfigText } from './file.js';

/** The preset that `layers` name last, after the presets that it extends in turn. */
export async function presetLayers(layers: MapTree[], faults: Fault[]): Promise<MapTree[]> {
  const named = layers.map(({ entries }) => entries.get('preset')).findLast((tree) => tree && !isBlank(tree));
  if (!named) return [];

  const folder = packageFile('config', 'presets');
  const known = (await readdir(folder)).flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []).sort();
  const name = named.kind === 'scalar' ? String(named.value).trim().toLowerCase() : undefined;
  if (name === undefined || !known.includes(name)) {
    const cause = name === undefined ? 'takes one name.' : `${JSON.stringify(name)} is not a preset.`;
    const fix = `Write ${oneOf(known)}. Give a file of your own with -f.`;
    throw new Unreadable(named.origin, `${cause} ${fix}`, ['preset']);
  }
  const content = await readConfigText(`${name}.yaml`, folder);
  const layer = fileLayer({ ...content, origin: { ...content.origin, source: `preset ${name}` } }, faults);
  return [...(await presetLayers([layer], faults)), layer];
}
