import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as r,b as o,c as s}from"./chunk-VWQOUJZS.mjs";import{O as m}from"./chunk-T4PGUMRB.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var p=class extends r(o,s,"DescribeImages",m){static{e(this,"DescribeImagesCommand")}};export{p as a};
