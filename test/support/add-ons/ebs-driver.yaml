# The outline of the EBS driver, under names that are not its chart's.
apiVersion: apps/v1
kind: Deployment
metadata: { name: disks, namespace: default }
spec:
  selector: { matchLabels: { app: disks } }
  template:
    metadata: { labels: { app: disks } }
    spec:
      containers:
        - name: driver
          image: example.test/aws-ebs-csi-driver:1
          args: [controller, --k8s-tag-cluster-id, $(ID), '--extra-tags=team=storage,tier=test']
          env: [{ name: ID, value: e2e-1-1-standalone }]
        - { name: provisioner, image: example.test/csi-provisioner:1 }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: mounts, namespace: default }
spec:
  selector: { matchLabels: { app: mounts } }
  template:
    metadata: { labels: { app: mounts } }
    spec:
      containers: [{ name: driver, image: example.test/aws-ebs-csi-driver:1, args: [node] }]
      volumes: [{ name: registry, hostPath: { path: /var/lib/kubelet/plugins_registry } }]
