// Addresses, and the firewall rules that are made of them.
import { isIPv4 } from 'node:net';
import { refuse } from '../faults.js';
import { truthOf } from '../spellings.js';
import { distinct, list, scalar, section } from './shapes.js';

const PROTOCOL = /^(?:all|icmp|esp|ah|ipip|(?:tcp|udp|sctp)(?::(\d{1,5})(?:-(\d{1,5}))?)?)$/;

/** The addresses of a CIDR as numbers, and the CIDR as it is written from its first address. */
export function spanOf(range: string): { first: number; end: number; exact: string } {
  const [address = '', bits] = range.split('/');
  const size = 2 ** (32 - Number(bits));
  const given = address.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0);
  const first = given - (given % size);
  const start = [24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join('.');
  return { first, end: first + size, exact: `${start}/${bits}` };
}

function readCidr(written: string, fix = 'Write a CIDR like 203.0.113.0/24, or one address.'): string {
  const [, address = '', bits = '32'] = /^([\d.]+)(?:\/(\d{1,2}))?$/.exec(written.trim()) ?? [];
  if (!isIPv4(address) || Number(bits) > 32) refuse(`${JSON.stringify(written)} is not an IPv4 range.`, fix);
  const range = `${address}/${Number(bits)}`;
  const { exact } = spanOf(range);
  if (exact === range) return range;
  return refuse(`${range} does not start at the edge of a /${bits}.`, `Write ${exact}, or ${address}/32.`);
}

export const allowList = list(
  scalar((written) => truthOf(written) !== false && readCidr(written), {
    type: ['string', 'boolean'],
    examples: ['203.0.113.0/24', false],
  }),
)
  .refine((all) => all.length > 0, 'is empty. Name a range, or write false to let every address in.')
  .refine(
    (all) => all.length < 2 || !all.includes(false),
    'has false among its ranges. Keep one or the other.',
  )
  .transform((all) => !all.includes(false) && (distinct(all) as string[]));

export const ipRange = scalar(
  (written) => {
    const [, address = '', bits] = /^(?:([\d.]*)\/)?(\d{1,2})$/.exec(written.trim()) ?? [];
    const size = Number(bits);
    if (!(size >= 8 && size <= 29) || (address !== '' && !isIPv4(address))) {
      refuse(
        `${JSON.stringify(written)} is not a range.`,
        'Write a size from /8 to /29, or a CIDR like 10.8.0.0/21.',
      );
    }
    return `${address}/${size}`;
  },
  { type: ['string', 'integer'], examples: ['/21', '10.8.0.0/21'] },
);

const traffic = scalar(
  (written) => {
    const tidy = written.trim().toLowerCase();
    const [found, low = 0, high = low] = PROTOCOL.exec(tidy) ?? [];
    if (found && Number(low) <= Number(high) && Number(high) <= 65_535) return tidy;
    return refuse(
      `${JSON.stringify(written)} is not a protocol with ports.`,
      'Write it like tcp:443, udp:7000-8000, icmp or all, one in each item.',
    );
  },
  { type: 'string', examples: ['tcp:443', 'udp:7000-8000', 'all'] },
);

const source = scalar(
  (written) =>
    /^clusters$/i.test(written.trim())
      ? 'clusters'
      : readCidr(written, 'Write a CIDR like 203.0.113.0/24, 0.0.0.0/0 for everyone, or clusters.'),
  { type: 'string', examples: ['203.0.113.0/24', 'clusters'] },
);

export const firewallRule = section(
  {
    allow: list(traffic)
      .refine((all) => all.length > 0, 'is empty. Name a protocol, like tcp:443.')
      .transform((all) => (all.includes('all') ? ['all'] : distinct(all))),
    // To Compute Engine, a rule with no source is open to everyone.
    from: list(source)
      .refine((all) => all.length > 0, 'is empty. Name a range; 0.0.0.0/0 is everyone.')
      .transform(distinct),
  },
  ['allow', 'from'],
);
