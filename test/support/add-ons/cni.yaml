apiVersion: apps/v1
kind: DaemonSet
metadata: { name: network, namespace: kube-system }
spec:
  selector: { matchLabels: { app: network } }
  template:
    metadata: { labels: { app: network } }
    spec:
      hostNetwork: true
      tolerations: [{ operator: Exists }]
      containers:
        - { name: agent, image: example.test/network:1, volumeMounts: [{ name: config, mountPath: /config }] }
      volumes: [{ name: config, hostPath: { path: /etc/cni/net.d/ } }]
