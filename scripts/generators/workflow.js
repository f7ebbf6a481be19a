import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { describeOption, yamlFile } from './actions.js';

const input = (description, more = {}) => ({ description, type: typeof (more.default ?? ''), ...more });

/** What the workflow itself reads. Its other inputs are the options of the `lifecycle` action. */
const OWN_INPUTS = {
  region: input('The AWS region.', { required: true }),
  'role-to-assume': input('The role to assume through OIDC. Leave it out with static keys.'),
  'cleanup-role-to-assume': input('A narrower role for the cleanup job. By default it is role-to-assume.'),
  'role-duration-seconds': input(
    'The controllers never refresh their credentials, so these must outlast the job.',
    { default: 14400 },
  ),
  ref: input('What to check out for the test. By default it is what triggered the workflow.'),
  'allow-unsafe-pr-checkout': input(
    "Lets ref be a fork's commit under pull_request_target. That code then runs with the AWS credentials.",
    { default: false },
  ),
  comment: input(
    'Keep one comment with the results on the pull request. It needs the pull-requests write permission.',
    { default: false },
  ),
  'runs-on': input('A runner with Docker, for kind.', { default: 'ubuntu-latest' }),
  'timeout-minutes': input('The limit of the e2e job.', { default: 180 }),
};
const OWN_SECRETS = {
  'aws-access-key-id': { description: 'A static key, where OIDC cannot be used.' },
  'aws-secret-access-key': { description: 'Its secret.' },
  'aws-session-token': { description: 'Its session token, if it has one.' },
};

const words = (text) => text.split(/\s+/);
/** The cleanup job could not follow these, or the job sets them itself. */
const LEFT_OUT = words(`host management-kubeconfig management-context run-id matrix-size repository region
  github-token dry-run report-dir summary`);
const WITH_DEFAULT = words('control-plane name phases validate-deletion');
/** Set as variables for the whole job, so that a test which calls cluster-e2e itself has them too. */
const FOR_THE_JOB = words(`name account-id kubernetes-version control-plane-replicas workers instance-type
  providers setup namespace extra-tags ttl keep-for keep-on-failure quota-wait ingress-url ingress-proxy
  hollow-nodes focus skip parallel`);

export function workflow({ options }, variableFor) {
  const source = readFileSync(new URL('e2e-jobs.yml', import.meta.url), 'utf8');
  const jobs = parse(source, { merge: true });
  const [inputs, secrets] = [{ ...OWN_INPUTS }, { ...OWN_SECRETS }];
  const step = Object.assign(
    jobs.e2e.steps.find(({ id }) => id === 'lifecycle'),
    { with: {} },
  );

  for (const [name, option] of Object.entries(options).filter(([name]) => !LEFT_OUT.includes(name))) {
    const isSecret = option.isSecret && name !== 'variables';
    const preset = WITH_DEFAULT.includes(name) && { default: parse(option.default) };
    if (isSecret) secrets[name] = { description: option.description };
    else inputs[name] = preset ? input(option.description, preset) : input(describeOption(option));
    const value = `\${{ ${isSecret ? 'secrets' : 'inputs'}.${name}${name === 'name' ? " || 'default'" : ''} }}`;
    if (FOR_THE_JOB.includes(name)) jobs.e2e.env[variableFor(name)] = value;
    else step.with[name] = value;
  }
  const releaseOf = (action) => new RegExp(`${action}( # v.*)`).exec(source)[1];
  return (
    yamlFile({ name: 'e2e', on: { workflow_call: { inputs, secrets } }, jobs }, 0)
      .replace(/\S+@[0-9a-f]{40}/g, (action) => action + releaseOf(action))
      // The comment job has the caller's permissions on purpose.
      .replace(/^(name: e2e| {2}comment:)$/gm, '$1 # zizmor: ignore[excessive-permissions]')
  );
}
