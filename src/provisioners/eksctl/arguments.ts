import { InputError } from '../../base/errors.js';

/** Flags of `eksctl create cluster`, each with why it cannot be given. */
const REFUSED: [flags: RegExp, why: string][] = [
  [/^(-f|--config-file$)/, 'give a ClusterConfig as template'],
  [
    /^(-[nr]|--(name|region|tags)$)/,
    'cleanup depends on the name, the region and the tags. Use the options name, region and extra-tags',
  ],
  [/^(-p|--profile$)/, 'cleanup would then look in another account. Set AWS_PROFILE'],
  [
    /^(-h|--(dry-run|help)$)/,
    'eksctl would then make nothing. To see the ClusterConfig, use the option dry-run',
  ],
  [
    /^(-[NmMtP]|--(version|support-type|zones|fargate|enable-(auto-mode|node-repair|ssm)|managed|spot|max-pods-per-node|(vpc|nodes?|instance|ssh)-.*|nodes|(asg|external-dns|full-ecr)-access)$)/,
    'eksctl refuses it beside a ClusterConfig. Use kubernetes-version, workers or instance-type, or give a ClusterConfig as template',
  ],
];

export function checkArguments(args: string[] = []): void {
  for (const flag of args.map((word) => word.replace(/=.*/s, ''))) {
    const why = REFUSED.find(([flags]) => flags.test(flag))?.[1];
    if (why !== undefined) throw new InputError(`provisioner-args cannot have ${flag}: ${why}.`);
  }
}
