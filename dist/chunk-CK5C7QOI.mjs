import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{h as k}from"./chunk-JLAJOB7I.mjs";import{a as O}from"./chunk-4KRE45YO.mjs";import{a as l,b as w}from"./chunk-72QUJVIA.mjs";import{a as y,b as v,e as b}from"./chunk-O4FKDBOK.mjs";import{c as f}from"./chunk-Y2PAONUO.mjs";import{a as n,f as N}from"./chunk-HVFAY3NJ.mjs";var $=N(O(),1);import{spawn as R}from"node:child_process";import{closeSync as C,openSync as D,readFileSync as I}from"node:fs";import{createServer as M}from"node:net";var L="127.0.0.1",S=class{constructor(t,r,e,i={}){this.file=t;this.log=e;let s=$.default.sync("setpriv",{nothrow:!0}),[a,...d]=s?[s,"--pdeathsig","KILL",t,...r]:[t,...r],p=D(e,"a"),g=R(a,d,{env:{PATH:process.env.PATH,...i},stdio:["ignore",p,p],detached:!0});C(p),this.pid=g.pid,this.ended=new Promise(h=>g.once("exit",h).once("error",h)).then(()=>{this.hasEnded=!0})}file;log;static{n(this,"Daemon")}pid;ended;hasEnded=!1;async until(t,r){let e=n(async()=>{if(this.hasEnded)throw new Error(`${this.file} ended:
${this.lastLines()}`);return t().catch(i=>y(f(i)))},"check");await b(r,2*6e4,i=>v(`${this.file} to start`,e,{signal:i},{intervalMs:100}))}async stop(){this.hasEnded||w(this.pid,"SIGKILL"),await this.ended}lastLines(){return I(this.log,"utf8").trimEnd().split(`
`).slice(-8).join(`
`)}};function G(o,t,r=0){return new Promise((e,i)=>{o.once("error",i).listen(r,t,()=>e(o.address().port))})}n(G,"listen");var[j,F]=[15e3,14e3];async function et(o=L){for(let t=1;;t++){let r=M();try{let e=await G(r,o,j+Math.floor(Math.random()*F));return await new Promise(i=>r.close(i)),e}catch(e){if(t===20)throw e}}}n(et,"freePort");import{join as x}from"node:path";var P="localhost/busybox:1";import{appendFile as T,writeFile as u}from"node:fs/promises";import{join as H}from"node:path";var m="10.77.0.1",c="nodes",E=240,_=class o{constructor(t){this.env=t}env;static{n(this,"PrivateNetwork")}nodes=0;names=0;static async create(t,r){let e=new o(k(t)),i=(await e.ip("-o link show up")).trim();if(i!=="")throw new Error(`The sandbox has no network namespace of its own: it can see ${i}`);await e.ip("link set lo up"),await e.ip(`link add ${c} address 02:00:0a:4d:00:01 type bridge`),await e.ip(`address add ${m}/24 dev ${c}`),await e.ip(`link set ${c} up`),await u("/proc/sys/net/ipv4/ip_forward","1"),await u("/proc/sys/net/bridge/bridge-nf-call-iptables","0").catch(()=>{});let s=H(r,"hosts");return await u(s,`127.0.0.1 localhost
`),await l("mount",["--bind",s,"/etc/hosts"]),e}nextSlot(){let t=++this.nodes;if(t>E)throw new Error(`A sandbox can start ${E} real nodes in its life.`);return{number:t,address:`10.77.0.${t+1}`,podCidr:`10.244.${t}.0/24`}}async plugIn({number:t,address:r,podCidr:e},i){await this.ip(`link add node${t} type veth peer name eth0 netns ${i}`),await this.ip(`link set node${t} master ${c} up`),await this.ip(`route add ${e} via ${r}`)}async publish(t){let r=++this.names,e=`127.1.${Math.floor(r/250)}.${r%250+1}`;return await T("/etc/hosts",`${e} ${t}
`),e}ip(t){return l("ip",t.split(" "),{env:this.env})}};var K="10.96.0.10";function gt(o){return{"boot.sh":J(o),"containerd.toml":U(o),"kubelet.json":JSON.stringify(V(o)),...o.hasCni?B(o):{"cni/.keep":""},"sysctl/overcommit_memory":"1","sysctl/panic":"10","sysctl/panic_on_oops":"1"}}n(gt,"nodeFiles");var B=n(o=>({"cni/pods.conflist":JSON.stringify(W(o))}),"cniFiles");function J({hierarchies:o,address:t,hasCloudProvider:r,kubeletRoot:e}){return`set -eu
cd "$NODE_FOLDER"
echo "$NODE_NAME" > /proc/sys/kernel/hostname
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
${o.map(({controllers:s})=>{let[a,d]=s.startsWith("name=")?[s.slice(5),`none,${s}`]:[s,s];return`mkdir /sys/fs/cgroup/${a}; mount -t cgroup -o ${d} cgroup /sys/fs/cgroup/${a}`}).join(`
`)}
mount --bind lib /var/lib
mount --bind log /var/log
mount -t tmpfs tmpfs /run
mount --bind sysctl/overcommit_memory /proc/sys/vm/overcommit_memory
mount --bind sysctl/panic /proc/sys/kernel/panic
mount --bind sysctl/panic_on_oops /proc/sys/kernel/panic_on_oops
mount --make-rshared /

touch unplugged
until ip link show eth0 > /dev/null 2>&1; do sleep 0.05; done
ip link set lo up
ip address add ${t}/24 dev eth0
ip link set eth0 up
ip route add 10.0.0.0/8 via ${m}
echo 1 > /proc/sys/net/ipv4/ip_forward

containerd --config containerd.toml > containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do kill -0 $!; sleep 0.05; done
ctr --namespace k8s.io images import "$IMAGE_ARCHIVE"
"$PROGRAMS/kube-proxy" --kubeconfig "$KUBECONFIG" --hostname-override "$NODE_NAME" --bind-address ${t} \\
  --proxy-mode iptables --cluster-cidr 10.244.0.0/16 --oom-score-adj 0 --conntrack-max-per-core 0 \\
  --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0 > kube-proxy.log 2>&1 &
"$PROGRAMS/kubelet" --config kubelet.json --kubeconfig "$KUBECONFIG" --hostname-override "$NODE_NAME" \\
  --root-dir ${e} --node-ip ${t} ${r?"--cloud-provider external":""}
`}n(J,"bootScript");var U=n(({folder:o,unpacked:t})=>`version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.zfs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${P}"
# Lowering a process's OOM score needs CAP_SYS_RESOURCE, which even root may lack.
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = ${JSON.stringify(x(t,"usr/lib/cni"))}, conf_dir = ${JSON.stringify(x(o,"cni"))} }
`,"containerdConfig"),V=n(({address:o,authority:t,taints:r,kubeletRoot:e})=>({apiVersion:"kubelet.config.k8s.io/v1beta1",kind:"KubeletConfiguration",address:o,registerWithTaints:r,authentication:{x509:{clientCAFile:t}},cgroupDriver:"cgroupfs",failSwapOn:!1,oomScoreAdj:0,protectKernelDefaults:!0,resolvConf:"",clusterDNS:[K],clusterDomain:"cluster.local",imageGCHighThresholdPercent:100,evictionHard:{"memory.available":"100Mi"},volumePluginDir:`${e}/flex`,nodeStatusUpdateFrequency:"1s"}),"kubeletConfig"),W=n(({podCidr:o})=>({cniVersion:"1.0.0",name:"pods",plugins:[{type:"bridge",bridge:"cni0",isGateway:!0,hairpinMode:!0,ipam:{type:"host-local",subnet:o,routes:[{dst:"10.0.0.0/8"}]}}]}),"cniConfig");export{L as a,S as b,G as c,et as d,P as e,m as f,_ as g,K as h,gt as i,B as j};
