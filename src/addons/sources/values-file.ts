import { readFile } from 'node:fs/promises';
import { loadAll, YAML11_SCHEMA, YAMLException } from 'js-yaml';
import { isMap } from '../../config/merge.js';
import { decode } from '../../config/read/decode.js';
import { GketestError, messageOf } from '../../errors.js';
import { sha256 } from '../workload.js';

/** helm reads the file itself. This finds its secrets, and its faults before there is a cluster. */
export async function readValuesFile(
  addon: string,
  path: string,
): Promise<{ digest: string; documents: unknown[] }> {
  try {
    const bytes = await readFile(path);
    // Like helm, `json` lets a key be given twice.
    const documents = loadAll(decode(bytes).text, { schema: YAML11_SCHEMA, json: true });
    if (documents.some((document) => document !== null && !isMap(document)))
      throw new Error('it is not a map');
    return { digest: sha256(bytes), documents };
  } catch (cause) {
    // The parser's own message quotes the file, secrets and all.
    const why =
      cause instanceof YAMLException
        ? `line ${(cause.mark?.line ?? 0) + 1}: ${cause.reason}`
        : messageOf(cause);
    throw new GketestError(
      'bad-input',
      `The values file ${path} of add-on ${addon} cannot be read: ${why}.`,
      {
        hint: 'Give a YAML file of key: value pairs, as for helm --values.',
      },
    );
  }
}
