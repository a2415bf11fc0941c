import { oneLine } from '../output/printable.js';
import { columnsOf, wrap } from '../output/wrap.js';

export interface TableOptions {
  /** The headings of columns that a narrow terminal can do without, the least useful first. */
  optional?: string[];
  columns?: number;
}

const GAP = '  ';
const NARROWEST_TEXT = 24;

/**
 * Lines up cells in columns, without borders, so that `awk` and `grep` work on it. A first row in
 * capitals is the heading. Where a terminal is too narrow the table takes a narrower form; in a pipe it never does.
 */
export function table(rows: string[][], options: TableOptions = {}): string {
  const { optional = [], columns = columnsOf(process.stdout) } = options;
  const cells = rows.map((row) => row.map(oneLine));
  const fits = (lines: string[]): boolean => lines.every(({ length }) => length <= columns);
  const [heading = [], ...body] = cells;
  if (fits(aligned(cells))) return aligned(cells).join('\n');
  if (!heading.every((cell) => /^[A-Z][A-Z -]*$/.test(cell))) return wrapped(cells, columns);

  const blank = heading.filter((_, at) => body.every((row) => /^(-|off|)$/.test(row[at] ?? '')));
  const spare = [...blank, ...optional];
  for (let count = 1; count <= spare.length; count++) {
    const dropped = spare.slice(0, count).map((name) => heading.indexOf(name));
    const lines = aligned(cells.map((row) => row.filter((_, at) => !dropped.includes(at))));
    if (fits(lines)) return lines.join('\n');
  }
  return body.map((row) => record(heading, row, columns)).join('\n');
}

function aligned(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  }
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join(GAP)
      .trimEnd(),
  );
}

/** The last cell is text. It wraps in its column, or at the margin where the column is too narrow for it. */
function wrapped(rows: string[][], columns: number): string {
  const lines = aligned(rows);
  const starts = lines.map((line, at) => line.length - (rows[at]?.at(-1)?.length ?? 0));
  const roomy = columns - Math.max(...starts) >= NARROWEST_TEXT;
  const texts = lines.map((line, at) => {
    if (!roomy) return wrap(line.replace(/ {2,}/g, GAP), columns, GAP.length);
    const start = starts[at] ?? 0;
    const inColumn = wrap(' '.repeat(start) + line.slice(start), columns);
    const fits = inColumn.split('\n').every(({ length }) => length <= columns);
    return fits ? line.slice(0, start) + inColumn.slice(start) : wrap(line, columns, GAP.length);
  });
  return texts.join('\n');
}

/** A row as its first cell, with the other cells named below it. */
function record(heading: string[], [title = '', ...cells]: string[], columns: number): string {
  const lines = [title];
  for (const [at, cell] of cells.entries()) {
    if (/^-?$/.test(cell)) continue;
    const fact = `${GAP}${heading[at + 1]?.toLowerCase() ?? 'note'}: ${cell}`;
    if (lines.length > 1 && `${lines.at(-1)}${fact}`.length <= columns) lines[lines.length - 1] += fact;
    else lines.push(wrap(fact, columns, GAP.length));
  }
  return lines.join('\n');
}
