import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-B2MABASZ.mjs";import"./chunk-5CHWEUNX.mjs";import"./chunk-N4IMCTB2.mjs";import"./chunk-NITDCMII.mjs";import"./chunk-Y2PAONUO.mjs";import"./chunk-HVFAY3NJ.mjs";export{a as loadKubeconfig,b as parseKubeconfig};
