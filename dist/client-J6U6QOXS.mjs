import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-MDKRJ43Y.mjs";import"./chunk-UFCLKMFM.mjs";import"./chunk-7ZCOOHQN.mjs";import"./chunk-HVFAY3NJ.mjs";export{a as connectGitHub,c as splitRepository,b as within};
