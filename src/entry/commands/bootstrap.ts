import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bootstrap, parametersFor, type Installed, type SetUp } from '../../account/bootstrap.js';
import type { Finding } from '../../account/check.js';
import { janitorCodeIn } from '../../account/janitor-code.js';
import { withDefaults } from '../../account/roles-template.js';
import { confirmAccount } from '../../aws/account.js';
import { connectAws } from '../../aws/client.js';
import { assignments } from '../../base/assignments.js';
import { InputError } from '../../base/errors.js';
import { variable } from '../../base/folders.js';
import { present, unique } from '../../base/lists.js';
import { readOptions, settingsOf, type Options, type Settings } from '../../base/options.js';
import { listOf, matching } from '../../base/values.js';
import {
  commonOptions,
  dryRunOption,
  githubTokenOption,
  REGION_VARIABLES,
  regionName,
} from '../../cluster/options.js';
import { issuerOf } from '../../github/access.js';
import { readSubject } from '../../github/subject.js';
import type { DoctorResult } from '../../lifecycle/doctor.js';
import { step } from '../../report/events.js';
import { BUNDLE_FOLDER } from '../bundle-folder.js';
import type { Command, Session } from '../command.js';
import { firstWorkflow } from '../first-workflow.js';
import { command as doctor, linesOf } from './doctor.js';
import { githubOf, requireRegion } from './environment.js';

const options = {
  repository: {
    ...commonOptions.repository,
    description: 'The repository whose workflows get the roles, as `owner/name`.',
    value: matching(/^[\w.-]+\/[\w.-]+$/, 'owner/name'),
  },
  region: {
    description: 'The regions that runs may use, as a list. A new stack is made in the first.',
    value: listOf(regionName),
  },
  parameters: {
    description: "The stack's parameters, as a list of `Name=value`. Others keep their values.",
    value: assignments('value'),
  },
  'stack-name': {
    description: "The stack to make or update, if not the repository's own.",
    value: matching(/^[A-Za-z][A-Za-z0-9-]{0,127}$/, "a CloudFormation stack's name"),
  },
  'dry-run': dryRunOption('Print the CloudFormation template with these settings. AWS is not contacted.'),
  'github-token': githubTokenOption('Lets it ask GitHub for the OIDC subject and the default branch.'),
  'account-id': commonOptions['account-id'],
} satisfies Options;

export const command: Command<typeof options> = {
  options,
  outputs: {},
  readsReports: true,
  async perform(settings, session) {
    const home = requireRegion(
      settings.region?.[0] ?? present(REGION_VARIABLES.map((name) => variable(name, session.env)))[0],
    );
    const setUp = await setUpOf(settings, session);
    const parameters = parametersFor(setUp, home);
    if (settings.dryRun) {
      // Nothing has been uploaded, so a stack that is made from this by hand has no janitor.
      const template = withDefaults(setUp.template, { ...parameters, JanitorCode: '' });
      return { passed: true, data: { template }, lines: template.trimEnd().split('\n') };
    }
    const installed = await step(session, { name: 'bootstrap' }, async (running) => {
      const aws = connectAws({ region: home, signal: running.signal });
      return bootstrap(setUp, aws, await confirmAccount(aws, settings.accountId), running);
    });
    const checked = await examine(installed, settings, session);
    const passed = checked.every(({ result }) => result === 'passed');
    const findings = checked.flatMap((one): Finding[] => one.findings);
    const workflow = firstWorkflow(installed);
    return {
      passed,
      data: { result: passed ? 'passed' : 'failed', ...installed, findings, workflow },
      lines: [
        ...unique(findings.map((finding) => linesOf(finding).join('\n'))).flatMap((text) => text.split('\n')),
        '',
        ...Object.entries(installed.outputs).map(([name, arn]) => `${name}: ${arn ?? ''}`),
        '',
        `${passed ? 'Save' : `${whatFirst(findings)} Then save`} this as .github/workflows/e2e.yml:`,
        '',
        ...workflow.trimEnd().split('\n'),
      ],
    };
  },
};

const whatFirst = (findings: Finding[]): string =>
  findings.some(({ status }) => status === 'failed')
    ? 'Mend what failed above.'
    : 'A check got no answer, so run bootstrap again.';

async function setUpOf(settings: Settings<typeof options>, { env, signal, report }: Session): Promise<SetUp> {
  const { repository, region: regions, stackName, parameters = {}, githubToken } = settings;
  if (repository === undefined) throw new InputError('bootstrap needs repository, as owner/name.');
  const github = githubOf(githubToken, env);
  const subject = await readSubject(github, repository, signal);
  const warn = (text: string): void => report({ type: 'warning', text });
  if (subject.silence !== undefined)
    warn(
      `GitHub did not give the OIDC subject of ${repository} (${subject.silence}), so the roles trust it by name. Give github-token to have it exact.`,
    );
  if (subject.isCustom)
    warn(
      `${repository} has a template of its own for the OIDC subject. Make sure that repo is its first key, since the roles trust only subjects that start with repo:${subject.repository ?? ''}:.`,
    );
  const template = readFileSync(join(BUNDLE_FOLDER, 'roles.yml'), 'utf8');
  return {
    repository,
    regions,
    stackName,
    parameters,
    subject,
    issuer: issuerOf(github),
    template,
    code: janitorCodeIn(BUNDLE_FOLDER),
  };
}

/** Runs `doctor` on the provisioning role in each region. */
function examine(
  { region, parameters, outputs }: Installed,
  { repository, githubToken }: Settings<typeof options>,
  session: Session,
): Promise<DoctorResult[]> {
  const given = {
    repository,
    role: outputs.ProvisionRole,
    'role-duration-seconds': parameters.SessionSeconds,
    'github-token': githubToken,
  };
  return Promise.all(
    (parameters.Regions || region).split(',').map(async (one) => {
      const values = readOptions(doctor.options, { ...given, region: one }, {});
      return (await doctor.perform(settingsOf(doctor.options, values), session)).data as DoctorResult;
    }),
  );
}
