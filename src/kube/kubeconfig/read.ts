import { readFileSync, statSync } from 'node:fs';
import { YAMLException } from 'js-yaml';
import { decode } from '../../config/read/decode.js';
import { GketestError, messageOf } from '../../errors.js';
import { isMapping, type Kubeconfig, LISTS } from './document.js';
import { parseYaml } from './yaml.js';

export interface KubeconfigFile {
  config: Kubeconfig;
  format: 'json' | 'yaml';
}

const MAX_MEGABYTES = 64;

/** A file that is missing or blank is an empty kubeconfig. */
export function readKubeconfig(path: string): KubeconfigFile {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    if (!stats?.isFile()) return { config: {}, format: 'yaml' };
    if (stats.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is over ${MAX_MEGABYTES} MB`);
    const { text, lossy } = decode(readFileSync(path));
    if (lossy) throw new Error('it is not UTF-8');
    return parse(text);
  } catch (error) {
    // The parser's own message quotes the lines around the fault, which may hold a token.
    const yaml = error instanceof YAMLException ? error : undefined;
    const where = yaml?.mark ? `${path}:${yaml.mark.line + 1}` : path;
    const cause = yaml?.reason ?? messageOf(error);
    throw new GketestError('bad-input', `${where}: this kubeconfig cannot be read: ${cause}.`, {
      hint: 'It was left as it is. Repair it, or name another file.',
    });
  }
}

function parse(text: string): KubeconfigFile {
  const json = parseJson(text);
  const documents = json ? [json] : parseYaml(text).filter((document) => document !== null);
  const [config = {}] = documents;
  if (documents.length > 1) throw new Error('it holds several YAML documents, and kubectl reads only one');
  if (!isMapping(config)) throw new Error('it is not a mapping with clusters, contexts and users');
  if ((config.kind || 'Config') !== 'Config') throw new Error('its kind is not Config');
  for (const name of LISTS) {
    const list = config[name] ?? [];
    if (!Array.isArray(list) || !list.every((item) => item === null || isMapping(item))) {
      throw new Error(`${name} is not a list of named entries`);
    }
  }
  return { config: config as Kubeconfig, format: json ? 'json' : 'yaml' };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
