import { expect, vi } from 'vitest';

/** Looks until `look` gives something true, or makes assertions that all hold, however loaded the machine. */
export function eventually<T>(look: () => T | Promise<T>): Promise<T> {
  const assertions = (): number => expect.getState().assertionCalls;
  const check = async (): Promise<T> => {
    const before = assertions();
    const seen = await look();
    if (seen || (seen === undefined && assertions() > before)) return seen;
    throw new Error(`This never became true: ${look}`);
  };
  return vi.waitFor(check, { timeout: 240_000, interval: 100 });
}
