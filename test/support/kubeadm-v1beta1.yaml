# A kubeadm cluster with a MachineDeployment, in the form of Cluster API 1.10.
# A comment may mention ${AWS_SECRET_ACCESS_KEY}.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: '${CLUSTER_NAME}', labels: { add-ons: '${CLUSTER_NAME}' } }
spec:
  infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSCluster, name: '${CLUSTER_NAME}-aws' }
  controlPlaneRef: { apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: '${CLUSTER_NAME}-cp' }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata: { name: '${CLUSTER_NAME}-aws' }
spec:
  region: ${AWS_REGION}
  sshKeyName: '${AWS_SSH_KEY_NAME}'
  network: { vpc: { availabilityZoneUsageLimit: 1 } }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: { name: '${CLUSTER_NAME}-cp' }
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: '${CLUSTER_NAME}' }
  kubeadmConfigSpec:
    initConfiguration: { nodeRegistration: { kubeletExtraArgs: { cloud-provider: external } } }
    joinConfiguration: { nodeRegistration: { kubeletExtraArgs: { cloud-provider: external } } }
    clusterConfiguration: { apiServer: { extraArgs: { oidc-client-id: '${CLIENT_ID}' } } }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: { name: '${CLUSTER_NAME}' }
spec:
  template:
    spec:
      instanceType: ${AWS_NODE_MACHINE_TYPE}
      iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: { name: '${CLUSTER_NAME}-md' }
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  selector: { matchLabels: {} }
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef: { apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: '${CLUSTER_NAME}' }
      infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: '${CLUSTER_NAME}' }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: { name: '${CLUSTER_NAME}' }
spec:
  template:
    spec:
      joinConfiguration: { nodeRegistration: { kubeletExtraArgs: { cloud-provider: '${WORKER_CLOUD:-external}' } } }
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata: { name: ccm }
spec:
  clusterSelector: { matchLabels: { add-ons: '${CLUSTER_NAME}' } }
  repoURL: https://kubernetes.github.io/cloud-provider-aws
  chartName: aws-cloud-controller-manager
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata: { name: cni }
spec:
  clusterSelector: { matchLabels: { add-ons: '${CLUSTER_NAME}' } }
  repoURL: https://helm.cilium.io
  chartName: cilium
