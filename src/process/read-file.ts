import { readdirSync, readFileSync } from 'node:fs';

export function errnoOf(thrown: unknown): string | undefined {
  return (thrown as NodeJS.ErrnoException | undefined)?.code;
}

/** For files that another process may remove at any time. */
function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return unlessMissing(() => readFileSync(path, 'utf8'));
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

/** One of gketest's own records. They are only a cache, so a damaged one counts as missing. */
export function readRecord<T>(path: string): Partial<T> {
  const text = readText(path);
  try {
    return JSON.parse(text ?? '{}') ?? {};
  } catch {
    return {};
  }
}
