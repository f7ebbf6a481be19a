import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var s=["ready","ccm","csi","streams","network","ingress","kubelet","hollow-nodes","conformance","deletion"],r="needs cluster-name and a region",o="data-path is false",n="\\[Conformance\\]",a=100,i=30*6e4;export{s as a,r as b,o as c,n as d,a as e,i as f};
