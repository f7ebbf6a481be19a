import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a as n}from"./chunk-HVFAY3NJ.mjs";import{stripVTControlCharacters as e}from"node:util";function u(r){return e(r).replace(/\r\n?|[\u0085\u2028\u2029]/g,`
`).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,"").replace(/^([^\S\n]*):(?=:)/gm,"$1: ").replaceAll("##[","## [")}n(u,"inert");var l=n(r=>JSON.stringify(r,null,2).replaceAll("##[","#\\u0023["),"inertJson");export{u as a,l as b};
