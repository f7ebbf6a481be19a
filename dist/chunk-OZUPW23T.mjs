import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var E=15*6e4,T=10;export{E as a,T as b};
