import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as t}from"./chunk-HVFAY3NJ.mjs";var r=t(o=>`${o}/tools.sock`,"socketIn");export{r as a};
