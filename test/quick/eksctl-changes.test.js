import { expect, test } from '@jest/globals';
import { InputError } from '../../src/base/errors.js';
import { SIGNATURES } from '../../src/diagnosis/signatures.js';
import { versionToRun } from '../../src/provisioners/eksctl/changes/addons.js';
import { checkChanges } from '../../src/provisioners/eksctl/changes/check.js';

const config = (more, group) => ({
  metadata: { version: '1.33' },
  managedNodeGroups: [{ name: 'a', ...group }],
  ...more,
});
const UP = { upgrade: '1.34' };
const SELF_MANAGED = { nodeGroups: [{ name: 'b' }] };

test.each([
  ['b a new version, since it is self-managed', config(SELF_MANAGED), UP],
  ['a a new version, since it has its own image', config({}, { ami: 'ami-1' }), UP],
  ['its own image', config({}, { amiFamily: 'Ubuntu2404' }), UP],
  ['needs kubernetes-version', config({ metadata: {} }), UP],
  ['needs kubernetes-version', config({ metadata: { version: 'latest' } }), UP],
  ['has already', config(), { upgrade: 'v1.33.9' }],
  ['one minor version at a time', config(), { upgrade: '1.35' }],
  ['the size that a has already', config(), { scale: { to: 2 } }],
  ['must name one of: b, a', config(SELF_MANAGED), { scale: { to: 3 } }],
  ['there is none', {}, { scale: { to: 3 } }],
])('refused: %s', (message, given, changes) => {
  const attempt = () => checkChanges(given, changes);
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(message);
});

test.each([
  ['v1.8.0-eksbuild.1', 'v1.9.0-eksbuild.2'],
  ['v1.9.0-eksbuild.1', 'v1.9.0-eksbuild.2'],
  ['v1.10.0-eksbuild.1', 'v1.10.0-eksbuild.1'],
])('an add-on at %s gets %s', (current, wanted) => {
  const offers = ['v1.11.0-eksbuild.1', 'v1.10.0-eksbuild.1', 'v1.9.0-eksbuild.2', 'v1.9.0-eksbuild.1'].map(
    (version, i) => ({ version, isDefault: i === 2 }),
  );
  expect(versionToRun(current, offers)).toBe(wanted);
  expect(versionToRun(current, [])).toBeUndefined();
});

test('a time-out is put down to what EKS is still updating, and no other failure is', () => {
  const { find } = SIGNATURES.find(({ id }) => id === 'eks-update-stalled');
  const objects = Object.entries({ a: 'ACTIVE', b: 'UPDATING' }).map(([name, reason]) => ({
    kind: 'NodeGroup',
    metadata: { name },
    status: { conditions: [{ type: 'Ready', reason }] },
  }));
  expect(find({ objects, failure: 'timed out after 40m waiting for eksctl upgrade nodegroup' })).toEqual([
    { object: 'NodeGroup b', evidence: 'it is UPDATING' },
  ]);
  expect(find({ objects, failure: '' })).toEqual([]);
});
