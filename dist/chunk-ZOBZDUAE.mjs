import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as r}from"./chunk-HVFAY3NJ.mjs";import{fileURLToPath as n}from"node:url";var o=r(t=>n(new URL(`${t}.mjs`,import.meta.url)),"bundled");var a=["SIGINT","SIGTERM","SIGHUP"],d=r(t=>{process.stderr.write(`sandbox: ${t}
`)},"say");export{o as a,a as b,d as c};
