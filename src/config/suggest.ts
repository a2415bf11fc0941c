import { distance } from 'fastest-levenshtein';

const bare = (text: string): string =>
  text
    .slice(0, 100)
    .toLowerCase()
    .replace(/[-_\s]/g, '');

/** The known word that `word` is most likely a misspelling of. */
export function likeliest(word: string, known: readonly string[]): string | undefined {
  const typed = bare(word);
  const allowed = typed.length <= 3 ? 1 : Math.max(2, typed.length / 4);
  const edits = (candidate: string): number => distance(typed, bare(candidate));
  return known.filter((candidate) => edits(candidate) <= allowed).sort((a, b) => edits(a) - edits(b))[0];
}

/** The known words, those most like `word` first. One that holds it, or is part of it, leads. */
export function byLikeness(word: string, known: readonly string[]): string[] {
  const typed = bare(word);
  const gap = (candidate: string): number => {
    const other = bare(candidate);
    const share = distance(typed, other) / Math.max(typed.length, other.length);
    return typed.includes(other) || other.includes(typed) ? share - 1 : share;
  };
  return known.toSorted((a, b) => gap(a) - gap(b));
}

/** `a, b or c`. */
export function oneOf(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}
