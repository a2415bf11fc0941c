export const MASK = '***';

/** Gives a function that hides these texts wherever they occur, also where one holds another. */
export function masker(secrets: Iterable<string>): (text: string) => string {
  const longestFirst = [...secrets].filter(Boolean).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
