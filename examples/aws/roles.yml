# Written by `npm run generate`.
AWSTemplateFormatVersion: 2010-09-09
Description: Roles that one repository's workflows assume through OIDC, for cluster-e2e
Parameters:
  Repository:
    Type: String
    Description: 'As in its OIDC subject: owner/name, or owner@id/name@id for a repository created from
      2026-07-15'
    AllowedPattern: ^[A-Za-z0-9_.@-]+/[A-Za-z0-9_.@-]+$
  CreateProvider:
    Type: String
    Description: false if the account already has GitHub's OIDC provider
    AllowedValues:
      - 'true'
      - 'false'
    Default: 'true'
  OwnTagKey:
    Type: String
    Description: A tag key that your own tool puts on all it makes. Cleanup may then delete what has it
    AllowedPattern: ^[A-Za-z0-9 _.:/=+@-]*$
    Default: ''
Conditions:
  MakesProvider:
    Fn::Equals:
      - Ref: CreateProvider
      - 'true'
  HasOwnTag:
    Fn::Not:
      - Fn::Equals:
          - Ref: OwnTagKey
          - ''
Resources:
  Provider:
    Type: AWS::IAM::OIDCProvider
    Condition: MakesProvider
    Properties:
      Url: https://token.actions.githubusercontent.com
      ClientIdList:
        - sts.amazonaws.com
  CleanupPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Sid: List
            Effect: Allow
            Action:
              - autoscaling:DescribeAutoScalingGroups
              - autoscaling:DescribeScalingActivities
              - cloudformation:DescribeStackResources
              - cloudformation:DescribeStacks
              - cloudformation:ListImports
              - cloudformation:ListStackResources
              - cloudformation:ListStacks
              - ec2:DescribeAddresses
              - ec2:DescribeDhcpOptions
              - ec2:DescribeEgressOnlyInternetGateways
              - ec2:DescribeInstanceAttribute
              - ec2:DescribeInstances
              - ec2:DescribeInternetGateways
              - ec2:DescribeKeyPairs
              - ec2:DescribeLaunchTemplates
              - ec2:DescribeNatGateways
              - ec2:DescribeNetworkAcls
              - ec2:DescribeNetworkInterfaces
              - ec2:DescribeRegions
              - ec2:DescribeRouteTables
              - ec2:DescribeSecurityGroupRules
              - ec2:DescribeSecurityGroups
              - ec2:DescribeSnapshots
              - ec2:DescribeSpotInstanceRequests
              - ec2:DescribeSubnets
              - ec2:DescribeTags
              - ec2:DescribeVolumes
              - ec2:DescribeVpcEndpointConnections
              - ec2:DescribeVpcEndpointServiceConfigurations
              - ec2:DescribeVpcEndpoints
              - ec2:DescribeVpcPeeringConnections
              - ec2:DescribeVpcs
              - ecr:DescribeRepositories
              - ecr:ListTagsForResource
              - eks:Describe*
              - eks:DescribeCluster
              - eks:DescribeFargateProfile
              - eks:DescribeNodegroup
              - eks:ListClusters
              - eks:ListFargateProfiles
              - eks:ListNodegroups
              - elasticfilesystem:DescribeFileSystems
              - elasticfilesystem:DescribeMountTargets
              - elasticloadbalancing:DescribeLoadBalancerAttributes
              - elasticloadbalancing:DescribeLoadBalancers
              - elasticloadbalancing:DescribeTags
              - elasticloadbalancing:DescribeTargetGroups
              - events:DescribeRule
              - events:ListRules
              - events:ListTagsForResource
              - events:ListTargetsByRule
              - iam:GetAccountAuthorizationDetails
              - iam:GetInstanceProfile
              - iam:GetOpenIDConnectProvider
              - iam:GetPolicy
              - iam:GetRole
              - iam:ListAttachedRolePolicies
              - iam:ListEntitiesForPolicy
              - iam:ListInstanceProfiles
              - iam:ListInstanceProfilesForRole
              - iam:ListOpenIDConnectProviders
              - iam:ListPolicies
              - iam:ListPolicyVersions
              - iam:ListRolePolicies
              - kms:DescribeKey
              - kms:ListAliases
              - kms:ListKeys
              - kms:ListResourceTags
              - logs:DescribeLogGroups
              - logs:ListTagsForResource
              - route53:GetHostedZone
              - route53:ListHostedZones
              - route53:ListResourceRecordSets
              - route53:ListTagsForResources
              - s3:GetBucketTagging
              - s3:ListAllMyBuckets
              - s3:ListBucketVersions
              - secretsmanager:ListSecrets
              - sqs:GetQueueAttributes
              - sqs:GetQueueUrl
              - sqs:ListQueueTags
              - sqs:ListQueues
              - tag:GetResources
              - tag:GetTagKeys
              - tag:GetTagValues
            Resource: '*'
          - Sid: Delete
            Effect: Allow
            Action:
              - autoscaling:DeleteAutoScalingGroup
              - autoscaling:UpdateAutoScalingGroup
              - ec2:CancelSpotInstanceRequests
              - ec2:CreateTags
              - ec2:DeleteDhcpOptions
              - ec2:DeleteEgressOnlyInternetGateway
              - ec2:DeleteInternetGateway
              - ec2:DeleteLaunchTemplate
              - ec2:DeleteNatGateway
              - ec2:DeleteNetworkAcl
              - ec2:DeleteNetworkInterface
              - ec2:DeleteRoute
              - ec2:DeleteRouteTable
              - ec2:DeleteSecurityGroup
              - ec2:DeleteSnapshot
              - ec2:DeleteSubnet
              - ec2:DeleteTags
              - ec2:DeleteVolume
              - ec2:DeleteVpc
              - ec2:DeleteVpcEndpointServiceConfigurations
              - ec2:DeleteVpcEndpoints
              - ec2:DeleteVpcPeeringConnection
              - ec2:DetachInternetGateway
              - ec2:Disassociate*CidrBlock
              - ec2:DisassociateAddress
              - ec2:DisassociateRouteTable
              - ec2:RejectVpcEndpointConnections
              - ec2:ReleaseAddress
              - ec2:RevokeSecurityGroupEgress
              - ec2:RevokeSecurityGroupIngress
              - ec2:TerminateInstances
              - eks:DeleteAccessEntry
              - eks:DeleteAddon
              - eks:DeleteFargateProfile
              - eks:DeletePodIdentityAssociation
              - elasticloadbalancing:DeleteLoadBalancer
              - elasticloadbalancing:DeleteTargetGroup
              - route53:ChangeResourceRecordSets
              - route53:DeleteHostedZone
              - s3:DeleteBucket
              - s3:DeleteObject
              - s3:DeleteObjectVersion
            Resource: '*'
          - Sid: Secrets
            Effect: Allow
            Action:
              - secretsmanager:DeleteSecret
            Resource:
              - arn:*:secretsmanager:*:*:secret:aws.cluster.x-k8s.io/*
              - arn:*:secretsmanager:*:*:secret:cluster-e2e/kubeconfig/*
          - Sid: Runs
            Effect: Allow
            Action:
              - cloudformation:DeleteStack
              - cloudformation:UpdateTerminationProtection
              - ec2:DeleteKeyPair
              - ecr:DeleteRepository
              - eks:DeleteCluster
              - eks:DeleteNodegroup
              - eks:TagResource
              - eks:UntagResource
              - elasticfilesystem:DeleteFileSystem
              - elasticfilesystem:DeleteMountTarget
              - events:DeleteRule
              - events:RemoveTargets
              - iam:DeleteInstanceProfile
              - iam:DeleteOpenIDConnectProvider
              - iam:DeletePolicy
              - iam:DeletePolicyVersion
              - iam:DeleteRole
              - iam:DeleteRolePolicy
              - iam:DetachRolePolicy
              - iam:RemoveRoleFromInstanceProfile
              - kms:DeleteAlias
              - kms:ScheduleKeyDeletion
              - logs:DeleteLogGroup
              - logs:TagResource
              - logs:UntagResource
              - sqs:DeleteQueue
              - sqs:SetQueueAttributes
            Resource: '*'
            Condition:
              'Null':
                aws:ResourceTag/cluster-e2e/run: 'false'
          - Sid: Eksctls
            Effect: Allow
            Action:
              - cloudformation:DeleteStack
              - cloudformation:UpdateTerminationProtection
              - eks:DeleteCluster
              - eks:DeleteNodegroup
              - eks:TagResource
              - eks:UntagResource
              - iam:DeleteInstanceProfile
              - iam:DeleteOpenIDConnectProvider
              - iam:DeletePolicy
              - iam:DeletePolicyVersion
              - iam:DeleteRole
              - iam:DeleteRolePolicy
              - iam:DetachRolePolicy
              - iam:RemoveRoleFromInstanceProfile
              - sqs:DeleteQueue
              - sqs:SetQueueAttributes
            Resource: '*'
            Condition:
              'Null':
                aws:ResourceTag/alpha.eksctl.io/cluster-name: 'false'
          - Sid: Karpenters
            Effect: Allow
            Action:
              - iam:DeleteInstanceProfile
              - iam:RemoveRoleFromInstanceProfile
            Resource: '*'
            Condition:
              'Null':
                aws:ResourceTag/eks:eks-cluster-name: 'false'
          - Sid: ByName
            Effect: Allow
            Action:
              - cloudformation:DeleteStack
              - cloudformation:UpdateTerminationProtection
              - ec2:DeleteKeyPair
              - eks:DeleteNodegroup
              - events:DeleteRule
              - events:RemoveTargets
              - iam:DeleteInstanceProfile
              - iam:DeletePolicy
              - iam:DeletePolicyVersion
              - iam:RemoveRoleFromInstanceProfile
              - kms:DeleteAlias
              - kms:ScheduleKeyDeletion
              - logs:DeleteLogGroup
              - logs:TagResource
              - logs:UntagResource
              - sqs:SetQueueAttributes
            Resource:
              - arn:*:cloudformation:*:*:stack/Karpenter-e2e-*
              - arn:*:eks:*:*:nodegroup/e2e-*
              - arn:*:ec2:*:*:key-pair/eksctl-*
              - arn:*:logs:*:*:log-group:/aws/eks/*/cluster*
              - arn:*:events:*:*:rule/eksctl-*
              - arn:*:kms:*:*:alias/*
              - arn:*:iam::*:instance-profile/eksctl-*
              - arn:*:iam::*:policy/eksctl-*
  OwnTagPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasOwnTag
    Properties:
      PolicyDocument:
        Fn::Sub: '{"Version":"2012-10-17","Statement":[{"Sid":"Own","Effect":"Allow","Action":["cloudformation:DeleteStack","cloudformation:UpdateTerminationProtection","ec2:DeleteKeyPair","ecr:DeleteRepository","eks:DeleteCluster","eks:DeleteNodegroup","eks:TagResource","eks:UntagResource","elasticfilesystem:DeleteFileSystem","elasticfilesystem:DeleteMountTarget","events:DeleteRule","events:RemoveTargets","iam:DeleteInstanceProfile","iam:DeleteOpenIDConnectProvider","iam:DeletePolicy","iam:DeletePolicyVersion","iam:DeleteRole","iam:DeleteRolePolicy","iam:DetachRolePolicy","iam:RemoveRoleFromInstanceProfile","kms:DeleteAlias","kms:ScheduleKeyDeletion","logs:DeleteLogGroup","logs:TagResource","logs:UntagResource","sqs:DeleteQueue","sqs:SetQueueAttributes"],"Resource":"*","Condition":{"Null":{"aws:ResourceTag/${OwnTagKey}":"false"}}}]}'
  ProvisionRole:
    Type: AWS::IAM::Role
    Properties:
      Description: Provisions and validates. Its credentials never refresh, so they must outlast the job.
      MaxSessionDuration: 14400
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated:
                Fn::If:
                  - MakesProvider
                  - Ref: Provider
                  - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringEquals:
                token.actions.githubusercontent.com:aud: sts.amazonaws.com
              StringLike:
                token.actions.githubusercontent.com:sub:
                  Fn::Sub: repo:${Repository}:*
      ManagedPolicyArns:
        - Ref: CleanupPolicy
        - Fn::If:
            - HasOwnTag
            - Ref: OwnTagPolicy
            - Ref: AWS::NoValue
      Policies:
        - PolicyName: cluster-e2e
          PolicyDocument:
            Version: 2012-10-17
            Statement:
              - Sid: Preflight
                Effect: Allow
                Action:
                  - ec2:DescribeAvailabilityZones
                  - iam:GetInstanceProfile
                  - iam:GetRole
                  - servicequotas:GetAWSDefaultServiceQuota
                  - servicequotas:GetServiceQuota
                Resource: '*'
              - Sid: Provision
                Effect: Allow
                Action:
                  - ec2:AllocateAddress
                  - ec2:AssociateRouteTable
                  - ec2:AttachInternetGateway
                  - ec2:AuthorizeSecurityGroupIngress
                  - ec2:CreateInternetGateway
                  - ec2:CreateNatGateway
                  - ec2:CreateRoute
                  - ec2:CreateRouteTable
                  - ec2:CreateSecurityGroup
                  - ec2:CreateSubnet
                  - ec2:CreateVpc
                  - ec2:DescribeAccountAttributes
                  - ec2:DescribeAvailabilityZones
                  - ec2:DescribeImages
                  - ec2:DescribeInstanceTypes
                  - ec2:DescribeKeyPairs
                  - ec2:DescribeNetworkInterfaceAttribute
                  - ec2:DescribeVpcAttribute
                  - ec2:DisassociateAddress
                  - ec2:GetSecurityGroupsForVpc
                  - ec2:ModifyInstanceAttribute
                  - ec2:ModifyInstanceMetadataOptions
                  - ec2:ModifyNetworkInterfaceAttribute
                  - ec2:ModifySubnetAttribute
                  - ec2:ModifyVpcAttribute
                  - ec2:ReplaceRoute
                  - ec2:RunInstances
                  - elasticloadbalancing:AddTags
                  - elasticloadbalancing:ApplySecurityGroupsToLoadBalancer
                  - elasticloadbalancing:AttachLoadBalancerToSubnets
                  - elasticloadbalancing:ConfigureHealthCheck
                  - elasticloadbalancing:CreateLoadBalancer
                  - elasticloadbalancing:DeregisterInstancesFromLoadBalancer
                  - elasticloadbalancing:ModifyLoadBalancerAttributes
                  - elasticloadbalancing:RegisterInstancesWithLoadBalancer
                  - elasticloadbalancing:RemoveTags
                Resource: '*'
              - Sid: ProvisionOwnTemplates
                Effect: Allow
                Action:
                  - autoscaling:CancelInstanceRefresh
                  - autoscaling:CreateAutoScalingGroup
                  - autoscaling:CreateOrUpdateTags
                  - autoscaling:DeleteLifecycleHook
                  - autoscaling:DeleteTags
                  - autoscaling:DescribeInstanceRefreshes
                  - autoscaling:DescribeLifecycleHooks
                  - autoscaling:PutLifecycleHook
                  - autoscaling:StartInstanceRefresh
                  - autoscaling:UpdateAutoScalingGroup
                  - ec2:CreateLaunchTemplate
                  - ec2:CreateLaunchTemplateVersion
                  - ec2:DeleteLaunchTemplateVersions
                  - ec2:DescribeLaunchTemplateVersions
                  - elasticloadbalancing:CreateListener
                  - elasticloadbalancing:CreateTargetGroup
                  - elasticloadbalancing:DeleteListener
                  - elasticloadbalancing:DeregisterTargets
                  - elasticloadbalancing:DescribeListeners
                  - elasticloadbalancing:DescribeTargetHealth
                  - elasticloadbalancing:ModifyTargetGroupAttributes
                  - elasticloadbalancing:RegisterTargets
                  - elasticloadbalancing:SetSecurityGroups
                  - elasticloadbalancing:SetSubnets
                Resource: '*'
              - Sid: ProviderEks
                Effect: Allow
                Action:
                  - ec2:AssociateVpcCidrBlock
                  - ec2:CreateEgressOnlyInternetGateway
                  - ec2:DisassociateVpcCidrBlock
                  - eks:Associate*
                  - eks:Create*
                  - eks:Delete*
                  - eks:Describe*
                  - eks:Disassociate*
                  - eks:List*
                  - eks:TagResource
                  - eks:UntagResource
                  - eks:Update*
                  - iam:GetPolicy
                  - iam:GetRole
                  - iam:ListAttachedRolePolicies
                Resource: '*'
              - Sid: ProviderEksImages
                Effect: Allow
                Action:
                  - ssm:GetParameter
                Resource: arn:*:ssm:*:*:parameter/aws/service/eks/optimized-ami/*
              - Sid: ProviderEksOidc
                Effect: Allow
                Action:
                  - iam:CreateOpenIDConnectProvider
                  - iam:TagOpenIDConnectProvider
                Resource: arn:*:iam::*:oidc-provider/oidc.eks.*
              - Sid: ProviderEksRoles
                Effect: Allow
                Action:
                  - iam:CreateRole
                  - iam:PassRole
                  - iam:TagRole
                  - iam:UntagRole
                Resource:
                  - arn:*:iam::*:role/e2e-*
                  - arn:*:iam::*:role/capa_*
              - Sid: ProviderEksPolicies
                Effect: Allow
                Action:
                  - iam:AttachRolePolicy
                Resource:
                  - arn:*:iam::*:role/e2e-*
                  - arn:*:iam::*:role/capa_*
                Condition:
                  ArnLike:
                    iam:PolicyARN:
                      - arn:*:iam::aws:policy/AmazonEKS*
                      - arn:*:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly
              - Sid: StoreKubeconfigs
                Effect: Allow
                Action:
                  - secretsmanager:CreateSecret
                  - secretsmanager:TagResource
                Resource: arn:*:secretsmanager:*:*:secret:cluster-e2e/kubeconfig/*
              - Sid: PassUserData
                Effect: Allow
                Action:
                  - secretsmanager:CreateSecret
                  - secretsmanager:TagResource
                Resource: arn:*:secretsmanager:*:*:secret:aws.cluster.x-k8s.io/*
              - Sid: PassNodeRole
                Effect: Allow
                Action:
                  - iam:PassRole
                Resource: arn:*:iam::*:role/*.cluster-api-provider-aws.sigs.k8s.io
              - Sid: FirstUseOfAService
                Effect: Allow
                Action:
                  - iam:CreateServiceLinkedRole
                Resource: '*'
                Condition:
                  StringEquals:
                    iam:AWSServiceName:
                      - autoscaling.amazonaws.com
                      - eks.amazonaws.com
                      - eks-fargate.amazonaws.com
                      - eks-nodegroup.amazonaws.com
                      - elasticloadbalancing.amazonaws.com
  CleanupRole:
    Type: AWS::IAM::Role
    Properties:
      Description: Lists and deletes, and can create nothing but tags.
      MaxSessionDuration: 3600
      AssumeRolePolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Action: sts:AssumeRoleWithWebIdentity
            Principal:
              Federated:
                Fn::If:
                  - MakesProvider
                  - Ref: Provider
                  - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:oidc-provider/token.actions.githubusercontent.com
            Condition:
              StringEquals:
                token.actions.githubusercontent.com:aud: sts.amazonaws.com
              StringLike:
                token.actions.githubusercontent.com:sub:
                  Fn::Sub: repo:${Repository}:*
      ManagedPolicyArns:
        - Ref: CleanupPolicy
        - Fn::If:
            - HasOwnTag
            - Ref: OwnTagPolicy
            - Ref: AWS::NoValue
Outputs:
  ProvisionRole:
    Value:
      Fn::GetAtt:
        - ProvisionRole
        - Arn
  CleanupRole:
    Value:
      Fn::GetAtt:
        - CleanupRole
        - Arn
