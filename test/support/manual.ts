import { readdirSync, readFileSync } from 'node:fs';

export const GUIDES = ['docs/laptop.md', 'docs/ci.md', 'docs/test-suite.md'];
export const PAGES = [
  'README.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms;

export interface Block {
  /** `yaml` is a config, `yml` a workflow, and `console` a terminal whose commands follow `$ `. */
  language: string;
  code: string;
  /** The file to save it as, which a comment in its first line names. */
  file: string | undefined;
}

export function textOf(page: string): string {
  return readFileSync(page, 'utf8');
}

export function blocksIn(text: string): Block[] {
  return [...text.matchAll(FENCED)].map(([, language = '', code = '']) => ({
    language,
    code,
    file: /^(?:#|\/\/) (\S+\.\w+)\n/.exec(code)?.[1],
  }));
}

export function proseIn(text: string): string {
  return text.replace(FENCED, '');
}

/** The lines that a reader would type. */
export function typedIn({ language, code }: Block): string[] {
  if (language === 'console') return code.match(/(?<=^\$ ).*/gm) ?? [];
  return language === 'sh' ? code.replaceAll('\\\n', '').trimEnd().split('\n') : [];
}
