import {
  binaryTag,
  boolCoreTag,
  DUMP_SCHEMA,
  defineScalarTag,
  dump,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  Schema,
  seqTag,
  strTag,
} from 'js-yaml';

// kubectl reads YAML 1.1 and other tools 1.2, and they disagree on 007, no and 1e3. So an unquoted
// value that either might take for something else than text is never interpreted: it is marked
// when read and written back as it stood, while the same characters in quotes stay in quotes.
const MARK = '\0unquoted:';

const unquotedTag = defineScalarTag('!unquoted', {
  implicit: true,
  resolve: (source) =>
    /^[-+]?\.?\d[\w.:+-]*$/.test(source) || DUMP_SCHEMA.resolveImplicitScalarTag(source).tag !== strTag
      ? MARK + source
      : NOT_RESOLVED,
  identify: (value) => typeof value === 'string' && value.startsWith(MARK),
  represent: textOf,
});

const schema = new Schema([
  nullCoreTag,
  mergeTag,
  unquotedTag,
  strTag,
  seqTag,
  mapTag,
  binaryTag,
  boolCoreTag,
  intCoreTag,
  floatCoreTag,
]);

/** A scalar as it was typed. */
export function textOf(value: unknown): string {
  return String(value ?? '').replace(MARK, '');
}

/** As in kubectl, the last of two equal keys wins. */
export function parseYaml(text: string): unknown[] {
  return loadAll(text, { schema, json: true });
}

export function printYaml(value: unknown): string {
  return dump(value, { schema, lineWidth: -1, seqNoIndent: true, quoteStyle: 'double' });
}
