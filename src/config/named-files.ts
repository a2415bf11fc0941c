import { isUtf8 } from 'node:buffer';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { METADATA_VALUE_BYTES, oversizedValue } from './checks/metadata.js';
import type { Problem } from './faults.js';
import { fileArguments } from './kubectl-files.js';
import { readUpTo, whyUnreadable } from './read/bytes.js';
import type { AddonDraft } from './schema/addon.js';
import { originAt, type Path, type Tree } from './tree.js';

/** What a manifest holds is applied with full rights, so it may not cross a network unprotected. */
const SAFE_URL = /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\/)/;

/** The files that a config names, each relative to the file that names it. */
export class NamedFiles {
  readonly problems: Problem[] = [];
  readonly #tree: Tree;
  readonly #home: string;
  readonly #contents = new Map<string, Buffer>();

  constructor(tree: Tree, env: NodeJS.ProcessEnv) {
    this.#tree = tree;
    this.#home = env.HOME || homedir();
  }

  /** The absolute path of a file or folder that must exist. */
  locate(written: string, path: Path, fix = 'Paths are relative to the file that names them.'): string {
    const file = this.#absolute(written, path);
    if (/^[a-z]+:\/\//.test(written)) {
      this.problems.push({ path, message: 'is a URL. Download it, and give the path of the copy.' });
    } else if (written.trim() === '') {
      this.problems.push({ path, message: 'is empty. Give a path.' });
    } else if (!existsSync(file)) this.problems.push({ path, message: `${file} does not exist. ${fix}` });
    return file;
  }

  async metadata(
    entries: Record<string, string | { file: string }>,
    path: Path,
  ): Promise<Record<string, string>> {
    const read: Record<string, string> = {};
    for (const [key, value] of Object.entries(entries)) {
      read[key] = typeof value === 'string' ? value : await this.#text(value.file, [...path, key, 'file']);
    }
    return read;
  }

  addon(addon: AddonDraft, path: Path): AddonDraft {
    const located = { ...addon };
    const { manifest, chart, repo, valuesFiles, kubectl } = addon;
    if (manifest !== undefined) located.manifest = this.#manifest(manifest, [...path, 'manifest']);
    if (chart !== undefined && !repo && !/^(oci|https?):\/\//.test(chart)) {
      located.chart = this.locate(chart, [...path, 'chart'], 'For a chart in a repository, add repo.');
    }
    located.valuesFiles = valuesFiles?.map((file, index) =>
      this.locate(file, [...path, 'valuesFiles', index]),
    );
    if (kubectl) located.kubectl = this.#kubectlArguments(kubectl, [...path, 'kubectl']);
    return located;
  }

  #manifest(written: string, path: Path): string {
    if (!/^[a-z]+:\/\//i.test(written)) return this.locate(written, path);
    const url = URL.canParse(written) ? new URL(written).href : '';
    if (SAFE_URL.test(url)) return url;
    this.problems.push({ path, message: 'is a URL, but not a valid https:// one. Give that, or a path.' });
    return written;
  }

  #kubectlArguments(words: string[], path: Path): string[] {
    const located = [...words];
    for (const { index, prefix, path: written } of fileArguments(words)) {
      const file = this.#absolute(written, path);
      if (existsSync(file)) located[index] = prefix + file;
    }
    return located;
  }

  /** A metadata value, byte for byte. */
  async #text(written: string, path: Path): Promise<string> {
    const file = this.#absolute(written, path);
    let message: string;
    try {
      const bytes = this.#contents.get(file) ?? (await readUpTo(file, METADATA_VALUE_BYTES));
      this.#contents.set(file, bytes);
      if (bytes.length > METADATA_VALUE_BYTES) {
        message = oversizedValue(statSync(file).size || `over ${METADATA_VALUE_BYTES}`);
      } else if (isUtf8(bytes)) return bytes.toString('utf8');
      else message = 'is not UTF-8 text, which metadata must be. Convert it, or encode it with base64.';
    } catch (thrown) {
      message = `${whyUnreadable(thrown)}. Paths are relative to the file that names them.`;
    }
    this.problems.push({ path, message: `${file} ${message}` });
    return '';
  }

  #absolute(written: string, path: Path): string {
    const expanded = written.replace(/^~(?=\/|$)/, () => this.#home);
    return resolve(originAt(this.#tree, path).folder, expanded);
  }
}
