apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata:
  name: ${CLUSTER_NAME}
spec:
  template: ${HOSTED_TEMPLATE:=aws-hosted-cp-1-0-45}
  credential: aws-cluster-identity-cred
  # The nodes use their instance profile.
  propagateCredentials: false
  config:
    region: ${AWS_REGION}
    publicIP: true
    workersNumber: ${WORKER_MACHINE_COUNT}
    instanceType: ${AWS_NODE_MACHINE_TYPE}
    rootVolumeSize: 30
    managementClusterName: ${MANAGEMENT_CLUSTER_NAME}
    vpcID: ${AWS_VPC_ID}
    subnets: ${AWS_SUBNETS}
    securityGroupIDs:
      - ${AWS_SG_ID}
