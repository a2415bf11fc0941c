import { printable, printableJson } from './printable.js';

/** A reader that goes away must not stop a deploy half way. A result lost otherwise is a failure. */
export function surviveClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || error.code === 'EIO') return;
    printLine(`Error: The result could not be written: ${error.message}`);
    process.once('exit', () => {
      process.exitCode ||= 1;
    });
  });
}

export function printResult(text: string): void {
  process.stdout.write(`${printable(text).trimEnd()}\n`);
}

export function printJson(value: object): void {
  process.stdout.write(`${printableJson(value, 2)}\n`);
}

/** Writes to stderr. The line may have colours, so its caller makes it printable. */
export function printLine(line: string): void {
  process.stderr.write(`${line}\n`);
}
