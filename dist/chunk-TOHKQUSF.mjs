import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var o={clusterApi:"v1.13.4",awsProvider:"v2.12.1",k0smotron:"v2.0.4",k0s:"v1.36.3+k0s.2",kind:"v0.32.0",cloudControllerChart:"0.0.11",newestCloudControllerMinor:35,ebsChart:"2.58.0",probeImage:"registry.k8s.io/e2e-test-images/busybox:1.37.0-1"};export{o as a};
