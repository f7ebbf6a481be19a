import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as t}from"./chunk-HVFAY3NJ.mjs";var s=t(({clusterName:e,namespace:r})=>e===void 0?void 0:{name:e,namespace:r},"refOf");export{s as a};
