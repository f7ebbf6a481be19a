import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{P as o,Q as r,R as m,z as i}from"./chunk-EIRL5FHN.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var s=class extends o(r,m,"DescribeAvailabilityZones",i){static{e(this,"DescribeAvailabilityZonesCommand")}};export{s as a};
