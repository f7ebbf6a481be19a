import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{Ba as n}from"./chunk-7TMS723D.mjs";import{D as t,l as m}from"./chunk-KJCAXSHA.mjs";import{a as o}from"./chunk-HVFAY3NJ.mjs";var s=m(n,"AWSIdentityManagementV20100508","IAMClient",t),f={},g=o((e,r,i,p)=>[],"_mw0");export{s as a,f as b,g as c};
