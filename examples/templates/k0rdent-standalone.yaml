apiVersion: k0rdent.mirantis.com/v1beta1
kind: ClusterDeployment
metadata:
  name: ${CLUSTER_NAME}
spec:
  template: ${STANDALONE_TEMPLATE:=aws-standalone-cp-1-0-43}
  credential: aws-cluster-identity-cred
  # The nodes use their instance profile.
  propagateCredentials: false
  config:
    region: ${AWS_REGION}
    publicIP: true
    controlPlaneNumber: ${CONTROL_PLANE_MACHINE_COUNT}
    workersNumber: ${WORKER_MACHINE_COUNT}
    controlPlane:
      instanceType: ${AWS_CONTROL_PLANE_MACHINE_TYPE}
    worker:
      instanceType: ${AWS_NODE_MACHINE_TYPE}
      rootVolumeSize: 30
