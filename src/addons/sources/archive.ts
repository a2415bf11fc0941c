// A tar archive that depends on nothing but the files' names, contents and execute bits.
import { GketestError } from '../../errors.js';
import type { TreeFile } from './files.js';

const BLOCK = 512;
const NAME_BYTES = 100;
const PREFIX_BYTES = 155;

export function tar(files: TreeFile[]): Buffer {
  const entries = files.flatMap((file) => [
    header(file),
    file.content,
    Buffer.alloc((BLOCK - (file.content.length % BLOCK)) % BLOCK),
  ]);
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]);
}

/** In POSIX's ustar form: owned by root, and dated at the epoch. */
function header({ path, content, executable }: TreeFile): Buffer {
  const block = Buffer.alloc(BLOCK);
  const octal = (offset: number, width: number, value: number): number =>
    block.write(value.toString(8).padStart(width - 1, '0'), offset);
  const { prefix, name } = split(path);
  block.write(name, 0);
  octal(100, 8, executable ? 0o755 : 0o644);
  octal(108, 8, 0);
  octal(116, 8, 0);
  octal(124, 12, content.length);
  octal(136, 12, 0);
  block.write('0', 156);
  block.write('ustar\x0000', 257);
  block.write(prefix, 345);
  // The checksum counts its own field as spaces.
  block.fill(' ', 148, 156);
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.write(`${checksum.toString(8).padStart(6, '0')}\0`, 148);
  return block;
}

function split(path: string): { prefix: string; name: string } {
  const parts = path.split('/');
  const fit = parts
    .map((_part, index) => ({ prefix: parts.slice(0, index).join('/'), name: parts.slice(index).join('/') }))
    .find(
      ({ prefix, name }) =>
        Buffer.byteLength(name) <= NAME_BYTES && Buffer.byteLength(prefix) <= PREFIX_BYTES,
    );
  if (fit) return fit;
  throw new GketestError('bad-input', `The path ${path} is too long for a bootstrap folder.`, {
    hint: `Keep names within ${NAME_BYTES} bytes, and folder paths within ${PREFIX_BYTES}.`,
  });
}
