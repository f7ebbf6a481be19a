# A kubeadm cluster behind a network load balancer, with its workers in an Auto Scaling group.
# Its add-ons are Helm charts, so it needs `providers: addon-helm`.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
  labels:
    add-ons: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AWSCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-cp
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  region: ${AWS_REGION}
  sshKeyName: '${AWS_SSH_KEY_NAME}'
  controlPlaneLoadBalancer:
    loadBalancerType: nlb
  network:
    cni:
      # These replace the provider's own, which lack Typha.
      cniIngressRules:
        - { description: Calico BGP, protocol: tcp, fromPort: 179, toPort: 179 }
        - { description: Calico IP-in-IP, protocol: '4', fromPort: -1, toPort: 65535 }
        - { description: Calico Typha, protocol: tcp, fromPort: 5473, toPort: 5473 }
    vpc:
      # Each zone takes an Elastic IP, and a region has five by default.
      availabilityZoneUsageLimit: ${ZONES:=1}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-cp
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AWSMachineTemplate
        name: ${CLUSTER_NAME}-cp
  kubeadmConfigSpec:
    initConfiguration: &node
      nodeRegistration:
        name: '{{ ds.meta_data.local_hostname }}'
        kubeletExtraArgs: [{ name: cloud-provider, value: external }]
    joinConfiguration: *node
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-cp
spec:
  template:
    spec:
      instanceType: ${AWS_CONTROL_PLANE_MACHINE_TYPE}
      iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: ${CLUSTER_NAME}-pool
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfig
          name: ${CLUSTER_NAME}-pool
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AWSMachinePool
        name: ${CLUSTER_NAME}-pool
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachinePool
metadata:
  name: ${CLUSTER_NAME}-pool
spec:
  minSize: 1
  maxSize: ${WORKER_MACHINE_COUNT}
  awsLaunchTemplate:
    instanceType: ${AWS_NODE_MACHINE_TYPE}
    # The EBS controller runs on workers, and only this profile may manage volumes.
    iamInstanceProfile: control-plane.cluster-api-provider-aws.sigs.k8s.io
    instanceMetadataOptions:
      httpPutResponseHopLimit: 2
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: ${CLUSTER_NAME}-pool
spec:
  joinConfiguration:
    nodeRegistration:
      name: '{{ ds.meta_data.local_hostname }}'
      kubeletExtraArgs: [{ name: cloud-provider, value: external }]
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: ${CLUSTER_NAME}-calico
spec:
  clusterSelector:
    matchLabels:
      add-ons: ${CLUSTER_NAME}
  repoURL: https://docs.tigera.io/calico/charts
  chartName: tigera-operator
  # From v3.32 the CRDs are a chart of their own, and this one no longer installs alone.
  version: v3.31.7
  namespace: tigera-operator
  # The AWSCluster's rules let through IP-in-IP, and not VXLAN.
  valuesTemplate: |
    installation:
      cni: { type: Calico }
      calicoNetwork:
        ipPools: [{ cidr: 192.168.0.0/16, encapsulation: IPIP }]
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: ${CLUSTER_NAME}-ccm
spec:
  clusterSelector:
    matchLabels:
      add-ons: ${CLUSTER_NAME}
  repoURL: https://kubernetes.github.io/cloud-provider-aws
  chartName: aws-cloud-controller-manager
  namespace: kube-system
  valuesTemplate: |
    hostNetworking: true
    args: [--cloud-provider=aws, --configure-cloud-routes=false, --cluster-name=${CLUSTER_NAME}]
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: ${CLUSTER_NAME}-ebs
spec:
  clusterSelector:
    matchLabels:
      add-ons: ${CLUSTER_NAME}
  repoURL: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
  chartName: aws-ebs-csi-driver
  namespace: kube-system
  # Without k8sTagClusterId, cleanup can find a volume only while it is attached.
  valuesTemplate: |
    defaultStorageClass: { enabled: true }
    controller: { k8sTagClusterId: ${CLUSTER_NAME} }
