import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as n}from"./chunk-DPVAJZBB.mjs";import{a as e}from"./chunk-HVFAY3NJ.mjs";var u=[n],s=e(async(t,o)=>{for(let p of u){let r=await p.open(t,o);if(r)return r}return{kube:(await import("./connect-34ZILZZ6.mjs")).openKubeconfig(t.kubeconfig,o)}},"openCluster");export{u as a,s as b};
