import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { stringify } from 'yaml';

const TYPES = [
  'EC2Instance',
  'EC2Volume',
  'ELB',
  'EC2NATGateway',
  'EC2Address',
  'EC2NetworkInterface',
  'EC2SecurityGroup',
  'EC2RouteTable',
  'EC2Subnet',
  'EC2InternetGatewayAttachment',
  'EC2InternetGateway',
  'EC2VPC',
];
/** What it calls an account whose endpoints are all its own. It contacts no service that has none. */
const ACCOUNT = 'account-id-of-custom-region-us-east-1';

/** Debian's aws-nuke, told as nearly as it can be to take one run: everything but what lacks the run's tag. */
export async function awsNuke(bench, runId) {
  const program = await which('aws-nuke').catch(() =>
    Promise.reject(new Error('This benchmark needs aws-nuke on PATH: apt-get install aws-nuke')),
  );
  const { url } = bench.gateway;

  const propertyOf = (type) =>
    `${type === 'EC2InternetGatewayAttachment' ? 'tag:vpc' : 'tag'}:cluster-e2e/run`;
  const config = {
    regions: ['us-east-1'],
    'account-blocklist': ['999999999999'],
    endpoints: [{ region: 'us-east-1', services: ['ec2', 'elb'].map((service) => ({ service, url })) }],
    'resource-types': { targets: TYPES },
    accounts: {
      [ACCOUNT]: {
        filters: Object.fromEntries(
          TYPES.map((type) => [type, [{ property: propertyOf(type), value: runId, invert: true }]]),
        ),
      },
    },
  };
  const path = join(bench.folder, 'aws-nuke.yml');
  writeFileSync(path, stringify(config));
  const flags = [
    '--config',
    path,
    '--default-region',
    'us-east-1',
    '--force',
    '--force-sleep',
    '3',
    '--max-wait-retries',
    '40',
    '--no-dry-run',
  ];
  return bench.measure(program, [...flags, '--access-key-id', 'NUKE', '--secret-access-key', 'nuke']);
}
