// Other projects' own templates, which this repository does not carry.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from './paths.js';
import { cli } from './processes.js';

export const FOLDER = process.env.UPSTREAM_TEMPLATES ?? join(ROOT, '..', 'shared', 'templates');
export const hasTemplates = existsSync(FOLDER);
export const read = (path) => readFileSync(resolve(FOLDER, path), 'utf8');
export const NAME = 'e2e-1-1-standalone';
export const AWS = 'cluster-api-provider-aws';

export const CASES = [
  ...(hasTemplates ? readdirSync(join(FOLDER, AWS), { recursive: true }) : [])
    .filter((path) => /cluster-template.*\.yaml$/.test(path))
    .map((path) => ({
      files: [path, ...(path.includes('topology') ? ['e2e/clusterclass-ci-default.yaml'] : [])].map((file) =>
        join(AWS, file),
      ),
      values: `${AWS}/values.txt`,
      rejection: path.includes('internal-elb') ? /failureDomain/ : undefined,
    })),
  { files: ['k0smotron/cluster-template-windows.yaml'], values: 'k0smotron/values.txt', region: 'eu-west-1' },
  ...['standalone', 'hosted'].map((kind) => ({
    files: [`k0rdent/aws-${kind}-cp.yaml.tpl`],
    values: `k0rdent/values-${kind}.txt`,
    flags: [
      '--name-variable',
      'CLUSTER_DEPLOYMENT_NAME',
      '--variable-files',
      `AWS_SUBNETS=${FOLDER}/k0rdent/aws-subnets.txt`,
    ],
  })),
];

export const dryRun = ({ files, values, region = 'us-east-1', flags = [] }) =>
  cli([
    ...['provision', '--dry-run', '--run-id', '1', '--region', region, '--variables', read(values), ...flags],
    ...['--template', files.map((file) => resolve(FOLDER, file)).join()],
  ]);

export const withoutOursAndNulls = (objects) =>
  JSON.parse(
    JSON.stringify(objects, (key, value) =>
      value === null || key.startsWith('cluster-e2e/') || key === 'eksClusterName' ? undefined : value,
    ),
    (key, value) =>
      /^(labels|additionalTags)$/.test(key) && Object.keys(value).length === 0 ? undefined : value,
  );

/** The variables that a run gives a template. */
export const variablesOf = ({ values, region = 'us-east-1' }) => ({
  ...Object.fromEntries(
    [...read(values).matchAll(/^(\w+)=(.*)/gm)].map(([, name, value]) => [
      name,
      value.replace('${CLUSTER_NAME}', NAME),
    ]),
  ),
  ...{ CLUSTER_NAME: NAME, CLUSTER_DEPLOYMENT_NAME: NAME, NAMESPACE: 'default', AWS_REGION: region },
  AWS_SUBNETS: read('k0rdent/aws-subnets.txt'),
});
