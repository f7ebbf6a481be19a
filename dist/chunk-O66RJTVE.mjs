import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as o,b as r,c as m}from"./chunk-VWQOUJZS.mjs";import{L as i}from"./chunk-T4PGUMRB.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var s=class extends o(r,m,"DescribeAvailabilityZones",i){static{e(this,"DescribeAvailabilityZonesCommand")}};export{s as a};
