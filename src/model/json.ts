import type { ZodType } from 'zod';

/** For text that anybody may have written. Nothing unless it is JSON of this shape. */
export function jsonAs<T>(schema: ZodType<T>, text = ''): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
