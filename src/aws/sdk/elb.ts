export {
  ElasticLoadBalancingClient as Client,
  AddTagsCommand,
  DeleteLoadBalancerCommand,
  DescribeTagsCommand,
  paginateDescribeLoadBalancers,
} from '@aws-sdk/client-elastic-load-balancing';
