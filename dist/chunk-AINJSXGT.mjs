import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{$ as m,H as i,Z as o,_ as r}from"./chunk-BCUYLFDC.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var s=class extends o(r,m,"DescribeAvailabilityZones",i){static{e(this,"DescribeAvailabilityZonesCommand")}};export{s as a};
