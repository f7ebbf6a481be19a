# Part of a template: the cloud controller, from a Secret, and a set that selects other clusters.
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: { name: cloud }
spec:
  strategy: Reconcile
  clusterSelector: { matchExpressions: [{ key: add-ons, operator: Exists }] }
  resources: [{ kind: Secret, name: cloud }]
---
apiVersion: v1
kind: Secret
metadata: { name: cloud }
type: addons.cluster.x-k8s.io/resource-set
stringData:
  cloud.yaml: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: { name: cloud-controller, namespace: cloud }
    spec:
      selector: { matchLabels: { app: cloud } }
      template:
        metadata: { labels: { app: cloud } }
        spec:
          hostNetwork: true
          nodeSelector: { node-role.kubernetes.io/control-plane: '' }
          tolerations:
            - { key: node-role.kubernetes.io/control-plane, operator: Exists }
            - { key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists }
          containers:
            - { name: main, image: example.test/cloud-controller-manager:1, args: [--cloud-provider=aws] }
    ---
    apiVersion: v1
    kind: Namespace
    metadata: { name: cloud }
---
apiVersion: addons.cluster.x-k8s.io/v1beta1
kind: ClusterResourceSet
metadata: { name: others }
spec:
  clusterSelector: { matchExpressions: [{ key: add-ons, operator: DoesNotExist }] }
  resources: [{ kind: ConfigMap, name: others }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: others }
data:
  namespace.json: '[{ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "others" } }]'
