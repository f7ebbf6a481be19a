import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-MWCTD67H.mjs";import"./chunk-RQUC2NOI.mjs";import"./chunk-6QBFXI3F.mjs";import"./chunk-KUDL4DYE.mjs";import"./chunk-N4IMCTB2.mjs";import"./chunk-Y2PAONUO.mjs";import"./chunk-7ZCOOHQN.mjs";import"./chunk-HVFAY3NJ.mjs";export{a as Kube};
