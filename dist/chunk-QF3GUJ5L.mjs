import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{H as i,Y as o,Z as r,_ as m}from"./chunk-HOQORKZE.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var s=class extends o(r,m,"DescribeAvailabilityZones",i){static{e(this,"DescribeAvailabilityZonesCommand")}};export{s as a};
