import { flatten } from '../client.js';
import type { Region } from '../region.js';
import type { RuleContext, Rules } from '../rule.js';
import { DELAYS } from '../settings.js';
import { ApiError, ignoring, nodesAt, notModelled, textAt, type Xml } from '../wire.js';
import {
  found,
  inUse,
  invalid,
  type ClusterState,
  type Eks,
  type EksHooks,
  type Nodegroup,
} from './model.js';
import { addNodes, removeNodes, scaleNodes } from './nodes.js';
import { rollOut } from './rollout.js';

type Input = Pick<Nodegroup, 'nodegroupName' | 'nodeRole' | 'subnets'> & Partial<Nodegroup>;

const named = ({ nodegroups }: ClusterState, { param }: RuleContext): Nodegroup =>
  found(nodegroups, 'node group', param('nodegroupName'));

function fail(nodegroup: Nodegroup, status: string, error: unknown): void {
  if (!(error instanceof ApiError)) throw error;
  const group =
    error.code === 'DependencyViolation' ? nodegroup.resources?.remoteAccessSecurityGroup : undefined;
  nodegroup.status = status;
  nodegroup.health.issues = [
    {
      code: group ? 'Ec2SecurityGroupDeletionFailure' : 'InternalFailure',
      message: error.message,
      resourceIds: group ? [group] : [],
    },
  ];
}

async function versionOf(
  region: Region,
  { id, name, version = '$Default' }: NonNullable<Input['launchTemplate']>,
): Promise<Xml> {
  const input = flatten('ec2', {
    LaunchTemplateId: id,
    LaunchTemplateName: id ? undefined : name,
    LaunchTemplateVersion: [version],
  });
  const answer = await region.ec2('DescribeLaunchTemplateVersions', input).catch(ignoring(/NotFound/));
  const [described] = nodesAt(answer, 'launchTemplateVersionSet');
  if (!described) throw invalid(`Launch template ${id ?? name ?? ''} could not be found`);
  return described;
}

export function nodegroupRules(eks: Eks, hooks: EksHooks): Rules {
  const { region } = eks;
  return {
    CreateNodegroup: eks.inCluster(async (state, _, given) => {
      const [{ cluster, nodegroups }, input] = [state, given as Input];
      await eks.checkRoleAndSubnets(input.nodeRole, input.subnets);
      const template = input.launchTemplate && (await versionOf(region, input.launchTemplate));
      const { arn, ...common } = eks.registerPart(
        state,
        'nodegroup',
        nodegroups,
        input.nodegroupName,
        input.tags,
      );
      const defaults = {
        clusterName: cluster.name,
        amiType: 'AL2023_x86_64_STANDARD',
        capacityType: 'ON_DEMAND',
        updateConfig: { maxUnavailable: 1 },
      };
      const nodegroup: Nodegroup = {
        ...defaults,
        version: cluster.version,
        releaseVersion: `${cluster.version}.0-20260101`,
        ...input,
        ...common,
        nodegroupArn: arn,
        status: 'CREATING',
        scalingConfig: { minSize: 1, maxSize: 2, desiredSize: 2, ...input.scalingConfig },
        launchTemplate: template && {
          id: textAt(template, 'launchTemplateId'),
          name: textAt(template, 'launchTemplateName'),
          version: textAt(template, 'versionNumber'),
        },
        health: { issues: [] },
      };
      nodegroups.set(input.nodegroupName, nodegroup);
      const issue = hooks.launchIssue?.();
      if (issue) {
        nodegroup.health.issues = [issue];
        region.inBackground(() =>
          region.pause(DELAYS.failingNodegroup).then(() => (nodegroup.status = 'CREATE_FAILED')),
        );
        return { nodegroup };
      }
      region.inBackground(() =>
        Promise.all([
          addNodes(region, cluster, nodegroup, nodesAt(template, 'launchTemplateData')[0]),
          eks.creation(DELAYS.nodegroup),
        ]).then(
          () => (nodegroup.status = 'ACTIVE'),
          (error: unknown) => fail(nodegroup, 'CREATE_FAILED', error),
        ),
      );
      return { nodegroup };
    }),

    ListNodegroups: eks.inCluster(({ nodegroups }, context) =>
      eks.page(context, 'nodegroups', nodegroups.keys()),
    ),
    DescribeNodegroup: eks.inCluster((state, context) => ({ nodegroup: named(state, context) })),

    DeleteNodegroup: eks.inCluster((state, context) => {
      const nodegroup = named(state, context);
      if (nodegroup.status === 'DELETING') return { nodegroup };
      if (nodegroup.status === 'CREATING' || nodegroup.status === 'UPDATING')
        throw inUse(`Nodegroup ${nodegroup.nodegroupName} cannot be deleted while it is ${nodegroup.status}`);
      // The nodes are drained first, unless an earlier try has removed them.
      const draining =
        nodegroup.status === 'DELETE_FAILED' ? DELAYS.eksUpdate : DELAYS.nodegroup - DELAYS.instance;
      nodegroup.status = 'DELETING';
      region.inBackground(async () => {
        await region.pause(draining);
        await removeNodes(region, nodegroup).then(
          () => state.nodegroups.delete(nodegroup.nodegroupName),
          (error: unknown) => fail(nodegroup, 'DELETE_FAILED', error),
        );
      });
      return { nodegroup };
    }),

    UpdateNodegroupVersion: eks.inCluster((state, context, input) => {
      const [{ cluster }, nodegroup] = [state, named(state, context)];
      const { version = cluster.version, ...rest } = input as { version?: string };
      const [other] = Object.entries(rest).filter(([, value]) => value);
      if (other) throw notModelled(`UpdateNodegroupVersion with ${other[0]}`);
      if (version !== cluster.version)
        throw invalid(`Nodegroup version ${version} must be the cluster's, which is ${cluster.version}`);
      return eks.update(state, nodegroup, 'VersionUpdate', () =>
        rollOut(region, hooks, [cluster, nodegroup], version),
      );
    }),

    UpdateNodegroupConfig: eks.inCluster((state, context, input) => {
      const nodegroup = named(state, context);
      const wanted = { ...nodegroup.scalingConfig, ...(input as Input).scalingConfig };
      if (wanted.desiredSize < wanted.minSize || wanted.desiredSize > wanted.maxSize)
        throw invalid(
          `Desired capacity ${wanted.desiredSize} must lie between the minimum and the maximum size`,
        );
      return eks.update(state, nodegroup, 'ConfigUpdate', () => {
        nodegroup.scalingConfig = wanted;
        return scaleNodes(region, nodegroup);
      });
    }),
  };
}
