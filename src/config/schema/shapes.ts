// The pieces that the schema is built from. Each also says how it looks in the JSON Schema.
import * as z from 'zod';
import { causeAndFix, refuse } from '../faults.js';
import { isMap } from '../merge.js';
import { slipInsteadOfMap } from '../read/syntax.js';
import { readBoolean, readChoice, readInteger, truthOf } from '../spellings.js';

type JsonSchema = Record<string, unknown>;
type Shape = Record<string, z.ZodType>;

const TEXT_TYPES = ['string', 'number', 'boolean'];

/** One value, handed to `read` as the text that was typed. What `read` throws becomes a fault. */
export function scalar<T>(read: (text: string) => T, json: JsonSchema = { type: 'string' }): z.ZodType<T> {
  return z
    .unknown()
    .transform((input, context) => {
      if (!TEXT_TYPES.includes(typeof input)) {
        context.issues.push({ code: 'invalid_type', expected: 'string', input });
        return z.NEVER;
      }
      try {
        return read(String(input));
      } catch (thrown) {
        context.issues.push({ code: 'custom', message: causeAndFix(thrown), input });
        return z.NEVER;
      }
    })
    .meta(json);
}

export const text = scalar((value) => value, { type: TEXT_TYPES });
export const boolean = scalar(readBoolean, { type: 'boolean' });

/** Text that goes into an argument list or a path. */
export const argument = scalar(
  (value) => (value.includes('\0') ? refuse('holds a NUL character.', 'Remove it.') : value),
  { type: TEXT_TYPES },
);

export function integer(minimum: number, maximum = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  return scalar((value) => readInteger(value, minimum, maximum), { type: 'integer', minimum, maximum });
}

export function choice<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  return scalar((value) => readChoice(value, choices), { enum: choices });
}

/** Text of a known form. No form starts with a dash, so none can be taken for a flag. */
export function formed(form: RegExp, what: string, example: string, json?: JsonSchema): z.ZodType<string> {
  return scalar(
    (value) => {
      // A form that ignores case is that of a Google name, which is lower case.
      const tidy = form.ignoreCase ? value.trim().toLowerCase() : value.trim();
      if (form.test(tidy)) return tidy;
      return refuse(`${JSON.stringify(value)} is not ${what}.`, `Write it like ${example}.`);
    },
    { type: 'string', examples: [example], ...json },
  );
}

/** `false` in place of a map. */
export function orFalse<T>(schema: z.ZodType<T>, instead: string): z.ZodType<T | false> {
  const off = scalar<false>(
    (value) =>
      truthOf(value) === false
        ? false
        : refuse('is neither a map nor false.', slipInsteadOfMap(value) ?? instead),
    { const: false },
  );
  return z.union([schema, off]);
}

/** Blank items are skipped, and a lone item needs no brackets. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const items = z.array(item.optional()).transform((all) => all.filter((one) => one !== undefined));
  return z.union([items, item.transform((one) => [one])]);
}

export function distinct<T>(items: T[]): T[] {
  return [...new Set(items)];
}

/** A map of known keys, all optional unless `required` names them. */
export function section<S extends Shape, Required extends keyof S & string = never>(
  shape: S,
  required: Required[] = [],
): z.ZodType<{ [K in keyof S]?: z.output<S[K]> } & { [K in Required]: z.output<S[K]> }> {
  const keys = Object.entries(shape).map(([key, value]) => [
    key,
    required.includes(key as Required) ? value : value.optional(),
  ]);
  const unknownKey = z.unknown().refine(() => false, { params: { known: Object.keys(shape) } });
  return z
    .object(Object.fromEntries(keys))
    .catchall(unknownKey)
    .meta({ additionalProperties: false }) as never;
}

/** A map whose keys the user chooses. `checkKey` throws for one that will not do. */
export function dictionary<T>(
  checkKey: (key: string) => void,
  value: z.ZodType<T>,
): z.ZodType<Record<string, T>> {
  return z.record(z.string(), value).superRefine(
    (entries, context) => {
      for (const key of Object.keys(entries)) {
        try {
          checkKey(key);
        } catch (thrown) {
          context.addIssue({ code: 'custom', message: causeAndFix(thrown), path: [key] });
        }
      }
    },
    // Also when a value is at fault, so that one run reports both.
    { when: ({ value: given }) => isMap(given) },
  );
}
