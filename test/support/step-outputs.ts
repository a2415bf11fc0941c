import { readFileSync } from 'node:fs';

/** Reads a GITHUB_OUTPUT file by the runner's rules: `key=value`, or `key<<END`, lines, `END`. */
export function readStepOutputs(file: string): Record<string, string> {
  const records = readFileSync(file, 'utf8').matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([\s\S]*?)\n\3)$/gm);
  return Object.fromEntries([...records].map(([, key, short, , long]) => [key, short ?? long]));
}
