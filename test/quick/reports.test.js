import { expect, test } from '@jest/globals';
import { XMLParser } from 'fast-xml-parser';
import { junitOf } from '../../src/report/junit.js';
import { summaryOf } from '../../src/report/summary.js';
import { diagnose } from '../../src/diagnosis/diagnose.js';

const HOSTILE =
  'x :crit, 1\nclick a href "http://x"\n```\n</code><img src=x> | @team ]]> \u001b[31m\u0000\uffff &amp;';

function failedWith(text) {
  const step = {
    name: text,
    subject: text,
    status: 'failed',
    message: text,
    skipped: [text],
    startedAt: '2026-01-01T00:00:00Z',
    durationMs: 1000,
  };
  const link = { signature: text, statement: text, object: text, evidence: text, nextStep: text };
  const diagnosis = {
    cluster: text,
    step: text,
    blame: 'infrastructure',
    chain: [link],
    observations: [text],
    rerun: text,
    destroy: text,
  };
  return {
    command: 'validate',
    result: 'failed',
    startedAt: '',
    steps: [step, step],
    diagnoses: [diagnosis],
  };
}

test("text changes nothing in a summary's structure or its chart", () => {
  const [plain, hostile] = ['plain', HOSTILE].map((text) => summaryOf([failedWith(text)]));
  const structure = (markdown) => markdown.replace(/&#\d+;/g, '').replace(/[^\n|`<>*:#@[\]]/g, '');
  expect(structure(hostile)).toBe(structure(plain));
  expect(hostile.match(/^ {2}✖ [\w -]+ :crit, \d+, \d+$/gm)).toHaveLength(2);
});

test('JUnit is well formed whatever the text, and a command that fails outside any step fails in it', () => {
  const xml = junitOf([
    failedWith(HOSTILE),
    { command: 'cleanup', result: 'failed', error: 'no region', steps: [], diagnoses: [] },
  ]);
  const [first, second] = new XMLParser({ ignoreAttributes: false }).parse(xml, true).testsuites.testsuite;
  expect(first.testcase[0].failure['#text']).toContain('</code><img src=x> | @team ]]>  &amp;');
  expect(xml).not.toMatch(/[^\P{Cc}\n\t]|\uffff/u);
  expect(second).toMatchObject({ '@_failures': '1', testcase: { failure: { '@_message': 'no region' } } });
});

const awsCluster = (message) => ({
  kind: 'AWSCluster',
  metadata: { name: 'c' },
  spec: { controlPlaneLoadBalancer: { healthCheckProtocol: 'TCP' } },
  status: {
    conditions: [
      { type: 'Paused', status: 'False', message: 'not paused' },
      { type: 'VpcReady', status: 'False', message },
    ],
  },
});

test('an unknown failure still shows the conditions that matter', () => {
  expect(diagnose({ failure: '', objects: [awsCluster('something new')], inAws: [] })).toEqual({
    chain: [],
    observations: ['AWSCluster c is not VpcReady (something new)'],
  });
});

test('an address that a NAT gateway still holds is not taken for bad credentials', () => {
  const message =
    'failed to release ElasticIP: api error AuthFailure: You do not have permission to access the specified resource.';
  expect(diagnose({ failure: '', objects: [awsCluster(message)], inAws: [] }).chain).toEqual([]);
});

test('an earlier probe that is being deleted, and a claim whose pod has no node, are no causes', () => {
  const metadata = { name: 'probe', namespace: 'cluster-e2e-ccm-1', uid: '1' };
  const guestWith = (more) => ({
    ...{ nodes: [], pods: [], daemonSets: [], csiNodes: [], logs: [], unread: [] },
    storageClasses: [
      {
        metadata: { name: 'ebs', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
        provisioner: 'ebs.csi.aws.com',
      },
    ],
    services: [{ metadata: { ...metadata, ...more }, spec: { type: 'LoadBalancer' } }],
    claims: [
      {
        metadata: { ...metadata, uid: '2' },
        spec: { storageClassName: 'ebs' },
        status: { phase: 'Pending' },
      },
    ],
    warnings: [{ metadata, type: 'Warning', involvedObject: { uid: '1' }, message: 'AccessDenied' }],
  });
  const chainWith = (more) =>
    diagnose({ failure: '', objects: [], inAws: [], guest: guestWith(more) }).chain.map(
      ({ signature }) => signature,
    );
  expect(chainWith({})).toEqual(['service-without-address', 'access-denied']);
  expect(chainWith({ deletionTimestamp: '2026-01-01T00:00:00Z' })).toEqual([]);
});

test('a summary says what a clean result did not cover', () => {
  const covered = { gaps: ['IAM roles'] };
  const data = { selector: 'run 1', deleted: [], remaining: [], kept: [], problems: [], covered };
  const command = { command: 'cleanup', result: 'passed', startedAt: '', steps: [], diagnoses: [], data };
  expect(summaryOf([command])).toMatch(/left nothing\.\n\nIt did not cover .*IAM roles/);
});
