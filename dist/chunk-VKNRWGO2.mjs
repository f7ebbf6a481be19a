import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as t}from"./chunk-HVFAY3NJ.mjs";var n=t(r=>`${r}/tools.sock`,"socketIn");export{n as a};
