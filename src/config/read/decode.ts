import { isUtf8 } from 'node:buffer';

export interface Decoded {
  /** Lines end in \n. */
  text: string;
  /** Some bytes were not UTF-8, and now read as U+FFFD. That is harmless in a comment. */
  lossy: boolean;
}

/** UTF-8, UTF-16 or UTF-32. Without a byte-order mark, the zeros around the first letter tell which. */
export function decode(bytes: Buffer): Decoded {
  const start = bytes.subarray(0, 4).toString('hex');
  let text: string;
  let lossy = false;
  if (/^(fffe|..00)0000/.test(start)) text = fromUtf32(bytes, 'readUInt32LE');
  else if (/^0000(feff|00..)/.test(start)) text = fromUtf32(bytes, 'readUInt32BE');
  else if (/^(fffe|..00)/.test(start)) text = bytes.toString('utf16le');
  else if (/^(feff|00..)/.test(start)) text = new TextDecoder('utf-16be').decode(bytes);
  else {
    text = bytes.toString('utf8');
    lossy = !isUtf8(bytes);
  }
  return { text: text.replace(/^\uFEFF+/, '').replace(/\r{0,2}\n|\r/g, '\n'), lossy };
}

function fromUtf32(bytes: Buffer, read: 'readUInt32LE' | 'readUInt32BE'): string {
  const characters: string[] = [];
  for (let offset = 0; offset + 4 <= bytes.length; offset += 4) {
    const point = bytes[read](offset);
    characters.push(point <= 0x10ffff ? String.fromCodePoint(point) : '\uFFFD');
  }
  return characters.join('');
}
