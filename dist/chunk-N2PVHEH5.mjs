import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{$ as s,S as r,Z as m,_ as o}from"./chunk-BCUYLFDC.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var p=class extends m(o,s,"DescribeTags",r){static{e(this,"DescribeTagsCommand")}};export{p as a};
