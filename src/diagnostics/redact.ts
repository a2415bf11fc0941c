// Diagnostics end up among CI artifacts, which many can read. When in doubt, a value is left out.
import { looksSecret, REFERENCE_KEY, SECRET_WORD } from '../config/mask.js';
import { isMap } from '../config/merge.js';
import { MASK, masker } from '../process/mask.js';

/** Hiding a shorter text wherever it occurs would garble a log. */
const SHORTEST_SECRET = 6;

const SECRET_NAME = new RegExp(SECRET_WORD, 'i');
const SECRET_FLAG = new RegExp(`^--?[\\w.-]*(?:${SECRET_WORD})$`, 'i');
const PUBLIC_NAME =
  /(^|[-_.])(pg)?((user|host|db|database|bucket)(name)?|name|login|account|client[-_.]?id|namespace|server|endpoint|region|project|schema|type|provider|driver|(ssl)?mode)$/i;
/** Not what a generated value looks like. */
const PLAIN_WORDS = /^(?=.{1,253}$)[a-z]{1,20}\d{0,3}([-_.](?=[a-z\d])[a-z]{0,20}\d{0,3})*$/;
const KEY_EDGE = '[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----';

/** Each match is replaced, but for its first group. */
const PATTERNS = [
  new RegExp(`()-----BEGIN${KEY_EDGE}[^]*?(?:-----END${KEY_EDGE}|$)`, 'g'),
  // A log's tail may start in the middle of a key.
  new RegExp(`^()[^]*-----END${KEY_EDGE}`, 'g'),
  /\b(Bearer +)[\w.~+/=-]{6,}/gi,
  /(\b(?:Authorization|Cookie)\\?"?[:=] *\\?"?)[^"\n]+/gi,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /()\b(?:ya29\.[\w.-]{10,}|AIza[\w-]{35}|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[opsur]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})/g,
  // "-----BEGIN" in base64, as kubeconfigs and Secrets hold keys.
  /()LS0tLS1CRUdJTi[\w+/=]+/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  // Flags that take KEY=VALUE, first as a shell quotes them.
  /('--(?:from-literal|metadata|env)=[^=\s]{1,253}=)[^']*/g,
  /((?<!')--(?:from-literal|metadata|env)[= ][^=\s]{1,253}=)\S+/g,
  new RegExp(`(--[\\w.-]{0,40}(?:${SECRET_WORD}) )(?!-)\\S+`, 'gi'),
  new RegExp(
    `((?:${SECRET_WORD})(?:[-_]?(?:key|value|data))?(?:\\\\?["'])? ?[:=] ?)(?:\\\\?"[^"\\n]*"|'[^'\\n]*'|[^\\s"',;&]+)`,
    'gi',
  ),
];

/** Fields that are dropped: credentials, bulk, and copies of the object as it was sent. */
const DROPPED = new Set(['masterAuth', 'managedFields', 'kubectl.kubernetes.io/last-applied-configuration']);
/** Lists whose items each hold a `value` that may be anything. */
const VALUE_LISTS = new Set(['env', 'httpHeaders', 'header']);
/** Fields that are kept even where a Secret happens to hold the same text. */
const IDENTIFIERS = new Set(['name', 'namespace', 'nodeName', 'kind']);

/** Such as `username: postgres`: it says who or where, in words that are all over the logs. */
function isPublic(name: string, text: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, '-').replace(/access[-_.]?key([-_.]?id)?$/i, 'user');
  return PUBLIC_NAME.test(words) && !SECRET_NAME.test(words) && PLAIN_WORDS.test(text.trim());
}

/** Takes secrets out of text and records: by their shape, by their place, and by value once it is known. */
export class Redactor {
  readonly #known = new Set<string>();
  #hideKnown: ((text: string) => string) | undefined;

  /** Hides this text wherever it turns up, line by line if it has several. `name` is what it is kept under. */
  learn(secret: string, name = ''): void {
    if (isPublic(name, secret)) return;
    for (const line of secret.split('\n').map((text) => text.trim())) {
      if (line.length >= SHORTEST_SECRET && !line.startsWith('-----')) this.#known.add(line);
    }
    this.#hideKnown = undefined;
  }

  /** Learns the values of the secret-looking variables in a record. */
  learnFrom(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    const { name, value: text } = value as Record<string, unknown>;
    if (looksSecret(name) && typeof text === 'string') this.learn(text, String(name));
    for (const item of Object.values(value)) this.learnFrom(item);
  }

  text(text: string): string {
    this.#hideKnown ??= masker(this.#known);
    return PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), this.#hideKnown(text));
  }

  /** A copy of a GKE or Kubernetes record. */
  record<T>(value: T): T {
    return this.#visit(value, '', '', false) as T;
  }

  /** `within` says that the value lies somewhere under a secret-looking key. */
  #visit(value: unknown, key: string, parent: string, within: boolean): unknown {
    if (key === 'value' && VALUE_LISTS.has(parent)) return MASK;
    if (typeof value === 'number' && SECRET_FLAG.test(`-${key}`)) return MASK;
    if (typeof value === 'string') {
      if (IDENTIFIERS.has(key)) return value;
      // Some tools keep a whole copy of the object in an annotation.
      const copy = parent === 'annotations' && value.includes('"env"');
      return copy || looksSecret(key) || (within && !REFERENCE_KEY.test(key)) ? MASK : this.text(value);
    }
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        typeof value[index - 1] === 'string' && SECRET_FLAG.test(value[index - 1])
          ? MASK
          : this.#visit(item, key, parent, within),
      );
    }
    if (!isMap(value)) return value;
    // A node config's metadata is the user's; an object's own is not under `config`.
    const machineMetadata = key === 'metadata' && /^(config|nodeConfig)$/.test(parent);
    const hidden = (name: string): boolean =>
      machineMetadata || (name === 'value' && looksSecret(value.name));
    const inner = within || looksSecret(key) || key === 'stringData';
    // Beside a name or a path, `key` says which entry of a Secret is meant.
    const isReference = (name: string): boolean => name === 'key' && ('name' in value || 'path' in value);
    return Object.fromEntries(
      Object.entries(value)
        .filter(([name]) => !DROPPED.has(name))
        .map(([name, item]) => [
          name,
          hidden(name) ? MASK : this.#visit(item, name, key, inner && !isReference(name)),
        ]),
    );
  }
}
