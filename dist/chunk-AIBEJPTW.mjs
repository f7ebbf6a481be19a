import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as o}from"./chunk-NITDCMII.mjs";import{a as s}from"./chunk-HVFAY3NJ.mjs";function p({blame:e,chain:t}){return e==="tests"?"Your tests failed. No known fault was found in the cluster.":`Infrastructure fault: ${t.at(-1)?.statement??"not a known one."}`}s(p,"headlineOf");function $(e){let{chain:t,observations:u,keptUntil:r,rerun:i,destroy:a}=e;return o([p(e),...t.map(({statement:n,object:g,evidence:c},l)=>`${l===0?"":"because: "}${n}
  ${g}: ${c.replaceAll(`
`,`
  `)}`),t.length>0&&`Next: ${t.at(-1)?.nextStep??""}`,...u.slice(0,t.length>0?3:void 0).map(n=>`Also seen: ${n}`),r&&`The cluster is kept until ${r}.`,i&&`Run the phase again: ${i}`,a&&`Destroy now: ${a}`]).join(`
`)}s($,"describeDiagnosis");export{p as a,$ as b};
