import { isMap } from './merge.js';

const MASK = '***';
/** A pattern for the words that mark a name as a secret's. */
export const SECRET_WORD =
  'passw(?:or)?d|passphrase|secret|token|credential|(?:api|access|private|license)[-_.]?key';
const SECRET_KEY = new RegExp(`${SECRET_WORD}|authorization`, 'i');
/** Keys that only say where a secret is kept. */
export const REFERENCE_KEY = /^existing|(name|ref|uri|path|file|certificateconfig|pullsecrets?)$/i;
/** Maps whose keys are the user's names for things, whatever they look like. */
const NAME_MAPS = ['pools', 'addons', 'labels'];
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{1,200}:)[^\s/@]+(?=@)/g;
const LITERAL_FLAG = /^(--from-literal=[^=]+=|--(?:docker-)?password=|--token=)(.+)$/s;
/** Blanking a shorter text wherever it occurs would garble a log, and hide nothing. */
const SHORTEST_SECRET = 4;

/** A copy that is safe to print: header values, passwords in URLs and secret-looking keys are masked. */
export function maskSecrets<T>(value: T): T {
  return replaceSecrets(value, () => MASK) as T;
}

/** The texts that `maskSecrets` hides, to be kept out of commands and their output. */
export function secretsIn(value: unknown): string[] {
  const secrets = new Set<string>();
  replaceSecrets(value, (secret) => {
    if (secret.length >= SHORTEST_SECRET) secrets.add(secret);
    return secret;
  });
  return [...secrets];
}

function replaceSecrets(root: unknown, replace: (secret: string) => string): unknown {
  const visit = (value: unknown, ownKey: string, secret: boolean): unknown => {
    if (Array.isArray(value)) {
      return value.map((item, index) => {
        // A flag's value may also be the next argument.
        const flag = value[index - 1];
        const follows = typeof item === 'string' && typeof flag === 'string' && !flag.includes('=');
        const literal = follows && LITERAL_FLAG.exec(`${flag}=${item}`)?.[2];
        return literal ? item.slice(0, -literal.length) + replace(literal) : visit(item, ownKey, secret);
      });
    }
    if (isMap(value)) {
      // A header's {key, value}, or an environment variable's {name, value}.
      const secretPair = /^headers?$/.test(ownKey) || looksSecret(value.name) || looksSecret(value.key);
      const hides = (key: string): boolean =>
        (key === 'value' && secretPair) || (!NAME_MAPS.includes(ownKey) && looksSecret(key));
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, visit(item, key, secret || hides(key))]),
      );
    }
    if (secret && value !== '' && ['string', 'number'].includes(typeof value)) return replace(String(value));
    if (typeof value !== 'string') return value;
    return value
      .replace(URL_PASSWORD, (password) => replace(password))
      .replace(LITERAL_FLAG, (_all, flag: string, literal: string) => flag + replace(literal));
  };
  return visit(root, '', false);
}

export function looksSecret(key: unknown): boolean {
  return typeof key === 'string' && SECRET_KEY.test(key) && !REFERENCE_KEY.test(key);
}
