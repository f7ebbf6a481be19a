import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var e=["ready","ccm","csi","deletion"],t="needs cluster-name and a region",s="data-path is false";export{e as a,t as b,s as c};
