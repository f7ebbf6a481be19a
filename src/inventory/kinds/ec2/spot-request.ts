import { CancelSpotInstanceRequestsCommand, DescribeSpotInstanceRequestsCommand } from '@aws-sdk/client-ec2';
import { allPages, type Aws } from '../../../aws/client.js';
import { fromAwsTags } from '../../../aws/tags.js';
import { chunks, present } from '../../../base/lists.js';
import { isLive, MOST_FILTER_VALUES, stateOf, type ListedKind } from '../../resource.js';
import { ec2Kind, page } from './common.js';
import { instance } from './instance.js';

/** Listed whole: a request is often untagged, and only what it launches shows whose it is. */
export const spotRequest: ListedKind = {
  ...ec2Kind('spot-request', undefined, ['spot-instances-request']),
  tagging: undefined,
  actions: ['ec2:DescribeSpotInstanceRequests', 'ec2:CancelSpotInstanceRequests'],
  slow: true,
  // It holds its instance only because it would replace it, which it stops doing at once.
  releasesEarly: true,

  async list(aws) {
    const requests = await allPages(async (token) => {
      const answer = await aws.ec2(new DescribeSpotInstanceRequestsCommand(page(undefined, token)));
      return [answer.SpotInstanceRequests, answer.NextToken];
    });
    // A cancelled request lasts as long as its instance, since its tags may be all that leads there.
    const outliving = await liveInstances(
      aws,
      present(requests.map(({ State, InstanceId }) => State === 'cancelled' && InstanceId)),
    );
    return requests.map(
      ({ SpotInstanceRequestId = '', Tags, State, InstanceId, LaunchSpecification: launch }) => ({
        kind: this.name,
        id: SpotInstanceRequestId,
        tags: fromAwsTags(Tags),
        state: outliving.includes(InstanceId ?? '')
          ? 'deleting'
          : stateOf(State, [], ['cancelled', 'closed', 'failed']),
        holds: present([
          InstanceId,
          launch?.SubnetId,
          ...(launch?.NetworkInterfaces ?? []).map(({ SubnetId }) => SubnetId),
        ]),
        // Without its request, an instance is not started again after a stop or an interruption.
        neededBy: present([InstanceId]),
      }),
    );
  },

  remove: (aws, { id }) => aws.ec2(new CancelSpotInstanceRequestsCommand({ SpotInstanceRequestIds: [id] })),
};

async function liveInstances(aws: Aws, ids: string[]): Promise<string[]> {
  const found = await Promise.all(
    chunks(ids, MOST_FILTER_VALUES).map((Values) => instance.list(aws, { Name: 'instance-id', Values })),
  );
  return found
    .flat()
    .filter(isLive)
    .map(({ id }) => id);
}
