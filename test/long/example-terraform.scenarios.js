import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { example, stepsIn } from '../support/act.js';
import { BUILD, ROOT } from '../support/paths.js';
import { eventually, start, temporaryFolder } from '../support/processes.js';
import { useWorkflowBed } from '../support/workflow-bed.js';

// OpenTofu needs more than our own policy allows.
const bed = useWorkflowBed({ mayDoAll: true });
const { OPENTOFU } = process.env;
const SOURCE = join(ROOT, 'test/support/opentofu');

const OUTPUT = `output "kubeconfig" {
  value = yamlencode({
    current-context = "eks"
    contexts = [{ name = "eks", context = { cluster = "eks", user = "eks" } }]
    clusters = [{ name = "eks", cluster = {
      server = aws_eks_cluster.this.endpoint
      certificate-authority-data = aws_eks_cluster.this.certificate_authority[0].data
    } }]
    users = [{ name = "eks", user = { exec = {
      apiVersion = "client.authentication.k8s.io/v1beta1"
      interactiveMode = "Never"
      command = "${process.execPath}"
      args = ["${join(BUILD, 'eks-token.mjs')}", var.name, "us-east-1"]
    } } }]
  })
}`;
const FILES = {
  ...Object.fromEntries(readdirSync(SOURCE).map((name) => [name, readFileSync(join(SOURCE, name), 'utf8')])),
  'output.tf': OUTPUT,
};
const OFFLINE = {
  TF_CLI_ARGS_init: `-plugin-dir=${join(OPENTOFU, '..', 'plugins')}`,
  TF_CLI_ARGS_apply: '-parallelism=30',
  TF_CLI_ARGS_destroy: '-parallelism=30',
};

test('OpenTofu makes the cluster and takes it down', async () => {
  const before = await bed.box.make.whole();
  const { ended, artifacts } = bed.act({
    workflow: example('terraform.yml'),
    runId: 301,
    files: FILES,
    targets: { tools: `mkdir bin && ln -s ${join(OPENTOFU, 'tofu')} bin/tofu` },
    test: 'kubectl get nodes -o name',
    env: OFFLINE,
  });
  const { all } = await ended;
  expect(all).toMatch(/cleanup would reach .*node\/.*Destroy complete.*AWS lists nothing of it/s);
  expect(stepsIn(artifacts, 'default.e2e')).toEqual(
    ['before', 'prepare', 'provision', 'ready', 'ccm', 'test', 'deletion', 'stop kind'].map(
      (name) => `${name} passed`,
    ),
  );
  expect(await bed.box.make.whole()).toEqual(before);
});

test('killed in mid-apply, it is cleaned up from the run id, with no state', async () => {
  const { make, env } = bed.box;
  const [before, folder] = [await make.whole(), temporaryFolder()];
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  const up =
    'echo $$ > group; tofu init; tofu apply -auto-approve -var "name=$E2E_CLUSTER_NAME" -var "tags=$E2E_TAGS_JSON"';
  const job = start(
    process.execPath,
    [join(BUILD, 'cli.mjs'), 'run', '--run-id', '302', '--up-command', up],
    {
      cwd: folder,
      env: {
        ...env,
        ...OFFLINE,
        HOME: folder,
        XDG_STATE_HOME: folder,
        PATH: [OPENTOFU, env.PATH].join(delimiter),
      },
    },
  );
  await job.until(/aws_eks_node_group.this: Creating/);
  await eventually(
    async () =>
      (await make.eks('ListNodegroups', { clusterName: 'e2e-302-1-standalone' })).nodegroups.length > 0,
  );
  job.child.kill('SIGKILL');
  process.kill(-Number(readFileSync(join(folder, 'group'), 'utf8')), 'SIGKILL');
  expect((await job.ended).all).not.toContain('Apply complete');
  rmSync(folder, { recursive: true });

  const made = Object.keys(await make.whole()).filter((id) => !(id in before));
  const expected = [/^vpc-/, /:cluster\/e2e-302-/, /:nodegroup\//, /:policy\//, /^alias\/eks\//];
  expect(made).toEqual(expect.arrayContaining(expected.map((pattern) => expect.stringMatching(pattern))));
  expect(await bed.box.cli(['cleanup', '--run-id', '302', '--name', 'default'])).toExitWith(0);
  expect(await make.whole()).toEqual(before);
});
