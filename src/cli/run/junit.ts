import { stripVTControlCharacters } from 'node:util';
import type { ClusterInfo } from '../../model/reports.js';
import { resultsOf } from '../render/cluster.js';
import type { PhaseResult, RunReport } from './result.js';

const ELEMENTS = { failed: 'failure', error: 'error', skipped: 'skipped' } as const;
// XML 1.0 has no way at all to write these.
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function escaped(text: string): string {
  return stripVTControlCharacters(text)
    .replace(FORBIDDEN, '\ufffd')
    .replace(/[<>&"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function attributes(values: Record<string, string | number>): string {
  const pairs = Object.entries(values).map(([key, value]) => `${key}="${escaped(String(value))}"`);
  return pairs.join(' ');
}

function testCase({ name, status, seconds, message }: PhaseResult): string {
  const head = `    <testcase ${attributes({ classname: 'gketest', name, time: seconds })}`;
  if (status === 'passed') return `${head}/>`;
  const element = ELEMENTS[status];
  const text = message ?? '';
  const detail = `<${element} ${attributes({ message: text.split('\n')[0] ?? '' })}>${escaped(text)}</${element}>`;
  return `${head}>\n      ${detail}\n    </testcase>`;
}

/** A case for each phase. Their names never vary, so that a CI system can follow them from run to run. */
export function junitXml({
  phases,
  cluster,
  timings,
}: Pick<RunReport, 'phases' | 'cluster' | 'timings'>): string {
  const count = (wanted: PhaseResult['status']): number =>
    phases.filter(({ status }) => status === wanted).length;
  const totals = {
    name: 'gketest',
    tests: phases.length,
    failures: count('failed'),
    errors: count('error'),
    time: timings.totalSeconds,
  };
  const each = (fact: (info: ClusterInfo) => string): string =>
    cluster ? resultsOf(cluster).map(fact).join(',') : '';
  const facts = cluster
    ? {
        cluster: cluster.name,
        location: each(({ location }) => location),
        version: each(({ version }) => version),
      }
    : {};
  const properties = Object.entries(facts).map(
    ([name, value]) => `      <property ${attributes({ name, value })}/>`,
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${attributes(totals)}>`,
    `  <testsuite ${attributes({ ...totals, skipped: count('skipped') })}>`,
    ...(cluster ? ['    <properties>', ...properties, '    </properties>'] : []),
    ...phases.map(testCase),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
}
