import { argument, list } from './shapes.js';

const FLAG = /^(--[a-z][-a-z0-9]*|-[a-z])(?:(?:=| +(?=[^\s-]))(.*))?$/s;

/** Each becomes `--flag` or `--flag=value`, so that no value can be taken for a flag or a name. */
export const gcloudFlags = list(argument).transform((words, context) => {
  const flags: string[] = [];
  words.forEach((word, index) => {
    const fault = (message: string): void => {
      context.issues.push({ code: 'custom', message, input: word, path: [index] });
    };
    const [, name, value] = FLAG.exec(word.trim()) ?? [];
    const previous = flags.at(-1);
    if (name && / --[a-z]/.test(value ?? '')) {
      fault(`${name} is followed by another flag. Make each an item of the list.`);
    } else if (name) {
      flags.push(value === undefined ? name : `${name}=${value}`);
    } else if (word.startsWith('-') || previous === undefined) {
      fault(`${JSON.stringify(word)} is not a flag. Write --flag or --flag=value.`);
    } else if (previous.includes('=')) {
      const joined = JSON.stringify(`${previous},${word}`);
      fault(`${JSON.stringify(word)} is not a flag. If a comma split one value, quote it: ${joined}.`);
    } else {
      flags[flags.length - 1] = `${previous}=${word}`;
    }
  });
  return flags;
});
