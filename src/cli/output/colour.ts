import { styleText } from 'node:util';

export type Colour = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';

/** Colours text for stderr, where that is a terminal and neither NO_COLOR nor TERM forbids it. */
export function paint(colour: Colour, text: string): string {
  const wanted = process.stderr.isTTY && !process.env.NO_COLOR && process.stderr.hasColors();
  return wanted ? styleText(colour, text, { validateStream: false }) : text;
}
