# An EKS cluster with one managed node group. cluster-e2e sets its name in EKS, and its tags.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AWSManagedCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: AWSManagedControlPlane
    name: ${CLUSTER_NAME}-eks
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedCluster
metadata:
  name: ${CLUSTER_NAME}
spec: {}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: AWSManagedControlPlane
metadata:
  name: ${CLUSTER_NAME}-eks
spec:
  region: ${AWS_REGION}
  version: ${KUBERNETES_VERSION}
  sshKeyName: ''
  # For IAM roles for service accounts. With it, the provider makes the cluster's roles too.
  associateOIDCProvider: true
  network:
    vpc:
      # The least that EKS takes. Each zone uses an Elastic IP.
      availabilityZoneUsageLimit: 2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: ${CLUSTER_NAME}-nodes
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      bootstrap:
        # EKS writes the user data of a managed node group.
        dataSecretName: ''
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AWSManagedMachinePool
        name: ${CLUSTER_NAME}-nodes
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSManagedMachinePool
metadata:
  name: ${CLUSTER_NAME}-nodes
spec:
  amiType: AL2023_x86_64_STANDARD
  instanceType: ${AWS_NODE_MACHINE_TYPE}
  scaling:
    minSize: 1
    maxSize: ${WORKER_MACHINE_COUNT}
