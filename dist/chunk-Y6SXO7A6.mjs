import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as t,c as m,d as o}from"./chunk-IJ6WRVHR.mjs";import{s as r}from"./chunk-XLGTDC2R.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var p=class extends t(m,o,"CreateSecret",r){static{e(this,"CreateSecretCommand")}};export{p as a};
