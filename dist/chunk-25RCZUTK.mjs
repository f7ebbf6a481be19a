import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{s as r,w as t,x as m,y as o}from"./chunk-L5TWB2RO.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var p=class extends t(m,o,"CreateSecret",r){static{e(this,"CreateSecretCommand")}};export{p as a};
