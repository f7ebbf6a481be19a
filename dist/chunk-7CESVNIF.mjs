import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as m,b as o,c as s}from"./chunk-VWQOUJZS.mjs";import{da as r}from"./chunk-T4PGUMRB.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var p=class extends m(o,s,"DescribeTags",r){static{e(this,"DescribeTagsCommand")}};export{p as a};
