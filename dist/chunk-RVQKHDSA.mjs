import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as r}from"./chunk-HVFAY3NJ.mjs";import{fileURLToPath as s}from"node:url";var o=r(e=>s(new URL(`${e}.mjs`,import.meta.url)),"bundled");var a=["SIGINT","SIGTERM","SIGHUP"],d=r(e=>{process.stderr.write(`sandbox: ${e}
`)},"say");export{o as a,a as b,d as c};
