// What Compute Engine takes as a firewall rule.
import * as z from 'zod';
import { RESOURCE_NAME } from './model.js';

const PROTOCOL = /^(all|tcp|udp|icmp|esp|ah|sctp|ipip|1?\d?\d|2[0-4]\d|25[0-5])$/i;
const WITH_PORTS = /^(tcp|udp|sctp|6|17|132)$/i;

const ports = z.string().refine((text) => {
  const [first = 0, last = first] = text.split('-').map(Number);
  return first <= last && last <= 65_535;
}, 'Must be a port or a range of ports from 0 to 65535');

const traffic = z
  .object({
    IPProtocol: z.string().regex(PROTOCOL, 'Invalid IP protocol specification'),
    ports: z.array(ports).optional(),
  })
  .refine(
    ({ IPProtocol, ports = [] }) => ports.length === 0 || WITH_PORTS.test(IPProtocol),
    'Ports may only be specified on rules whose protocol is one of [TCP, UDP, SCTP]',
  );

const range = z.union([z.cidrv4(), z.ipv4(), z.cidrv6(), z.ipv6()], 'Must be a CIDR address range');
const tags = (most: number) => z.array(z.string().regex(RESOURCE_NAME)).max(most).default([]);

export const firewallSchema = z
  .object({
    name: z.string().regex(RESOURCE_NAME),
    description: z.string().max(2048).default(''),
    network: z.string().default('global/networks/default'),
    direction: z.enum(['INGRESS', 'EGRESS']).default('INGRESS'),
    priority: z.int().min(0).max(65_535).default(1000),
    disabled: z.boolean().default(false),
    allowed: z.array(traffic).default([]),
    denied: z.array(traffic).default([]),
    sourceRanges: z.array(range).default([]),
    sourceTags: tags(30),
    targetTags: tags(70),
  })
  .refine(
    ({ allowed, denied }) => allowed.length > 0 !== denied.length > 0,
    'Exactly one of allowed and denied must be specified',
  )
  .refine(
    ({ allowed }) => allowed.length < 2 || allowed.every(({ IPProtocol }) => IPProtocol !== 'all'),
    "The protocol 'all' cannot be combined with others",
  )
  .refine(
    ({ sourceRanges }) => new Set(sourceRanges.map((each) => each.includes(':'))).size < 2,
    'Mixture of IPv4 and IPv6 in the same rule is not allowed',
  )
  // A rule without a source is open to the world.
  .transform((rule) =>
    rule.sourceRanges.length + rule.sourceTags.length > 0 ? rule : { ...rule, sourceRanges: ['0.0.0.0/0'] },
  );
