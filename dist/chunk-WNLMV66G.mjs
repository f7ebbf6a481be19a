import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as e}from"./chunk-HVFAY3NJ.mjs";var r=/(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\p{Cc}]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/gu;function u(n){return n.replace(r,"").replace(/\r\n?|[\u0085\u2028\u2029]/g,`
`).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,"").replace(/^([^\S\n]*):(?=:)/gm,"$1: ").replaceAll("##[","## [")}e(u,"inert");var t=e(n=>JSON.stringify(n,null,2).replaceAll("##[","#\\u0023["),"inertJson");export{u as a,t as b};
