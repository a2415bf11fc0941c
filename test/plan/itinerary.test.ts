import { expect, test } from 'vitest';
import { GcloudError } from '../../src/gcloud/gcloud-error.js';
import { afterFailure, itineraryOf } from '../../src/plan/itinerary.js';

const [B, C, WEST] = ['us-east1-b', 'us-east1-c', 'us-west1-a'];

/** The locations that are tried, if the attempts fail in these ways. */
function tried(locations, kinds, mayWait = false) {
  let itinerary = itineraryOf(locations);
  const visits = [itinerary.ahead[0]];
  for (const kind of kinds) {
    itinerary = afterFailure(itinerary, new GcloudError('It failed:', 'no', kind), mayWait);
    if (!itinerary) break;
    visits.push(itinerary.ahead[0]);
  }
  return visits;
}

test.each([
  ['a passing failure is tried twice more', [B], Array(5).fill('unhealthy'), [B, B, B]],
  ['in the next location, where there is one', [B, WEST], Array(5).fill('subnet-race'), [B, WEST, WEST]],
  [
    'a location that cannot serve is passed over',
    [B, C, WEST],
    ['cluster-cap', 'not-offered', 'stockout'],
    [B, C, WEST],
  ],
  ['a quota rules out its region', [B, C, WEST], ['quota', 'quota'], [B, WEST]],
  ['a policy is final', [B, WEST], ['policy'], [B]],
])('%s', (_name, locations, kinds, visits) => {
  expect(tried(locations, kinds)).toEqual(visits);
});

test('waiting for capacity goes round the locations that may come to have it', () => {
  expect(tried([B, C, WEST], ['stockout', 'not-offered', 'quota', 'stockout', 'stockout'], true)).toEqual([
    B,
    C,
    WEST,
    B,
    WEST,
    B,
  ]);
  expect(tried([B], ['not-offered'], true)).toEqual([B]);
  expect(tried([B], ['policy'], true)).toEqual([B]);
});
