import { distance } from 'fastest-levenshtein';

/** The known word that `word` is most likely a misspelling of. */
export function likeliest(word: string, known: readonly string[]): string | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, '');
  const typed = bare(word.slice(0, 100));
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(typed, bare(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  const allowed = typed.length <= 3 ? 1 : Math.max(2, typed.length / 4);
  return best && best.edits <= allowed ? best.candidate : undefined;
}

/** `a, b or c`. */
export function oneOf(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}
