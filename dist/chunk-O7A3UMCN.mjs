import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{j as k}from"./chunk-VM4EVLLC.mjs";import{a as A}from"./chunk-4KRE45YO.mjs";import{a as l,b as w}from"./chunk-72QUJVIA.mjs";import{b as y,c as v,f as b}from"./chunk-ISQDE35T.mjs";import{c as h}from"./chunk-Y2PAONUO.mjs";import{a as n,f as _}from"./chunk-HVFAY3NJ.mjs";var S=_(A(),1);import{spawn as O}from"node:child_process";import{closeSync as C,openSync as D,readFileSync as I}from"node:fs";import{createServer as M}from"node:net";var G="127.0.0.1",$=class{constructor(e,r,t,i={}){this.file=e;this.log=t;let s=S.default.sync("setpriv",{nothrow:!0}),[a,...c]=s?[s,"--pdeathsig","KILL",e,...r]:[e,...r],p=D(t,"a"),g=O(a,c,{env:{PATH:process.env.PATH,...i},stdio:["ignore",p,p],detached:!0});C(p),this.pid=g.pid,this.ended=new Promise(f=>g.once("exit",f).once("error",f)).then(()=>{this.hasEnded=!0})}file;log;static{n(this,"Daemon")}pid;ended;hasEnded=!1;async until(e,r){let t=n(async()=>{if(this.hasEnded)throw new Error(`${this.file} ended:
${this.lastLines()}`);return e().catch(i=>y(h(i)))},"check");await b(r,2*6e4,i=>v(`${this.file} to start`,t,{signal:i},{intervalMs:100}))}async stop(){this.hasEnded||w(this.pid,"SIGKILL"),await this.ended}lastLines(){return I(this.log,"utf8").trimEnd().split(`
`).slice(-8).join(`
`)}};function L(o,e,r=0){return new Promise((t,i)=>{o.once("error",i).listen(r,e,()=>t(o.address().port))})}n(L,"listen");var[j,F]=[15e3,14e3];async function te(o=G){for(let e=1;;e++){let r=M();try{let t=await L(r,o,j+Math.floor(Math.random()*F));return await new Promise(i=>r.close(i)),t}catch(t){if(e===20)throw t}}}n(te,"freePort");import{join as x}from"node:path";var P="localhost/busybox:1";import{appendFile as T,writeFile as u}from"node:fs/promises";import{join as H}from"node:path";var m="10.77.0.1",d="nodes",N=240,E=class o{constructor(e){this.env=e}env;static{n(this,"PrivateNetwork")}nodes=0;names=0;static async create(e,r){let t=new o(k(e)),i=(await t.ip("-o link show up")).trim();if(i!=="")throw new Error(`The sandbox has no network namespace of its own: it can see ${i}`);await t.ip("link set lo up"),await t.ip(`link add ${d} address 02:00:0a:4d:00:01 type bridge`),await t.ip(`address add ${m}/24 dev ${d}`),await t.ip(`link set ${d} up`),await u("/proc/sys/net/ipv4/ip_forward","1"),await u("/proc/sys/net/bridge/bridge-nf-call-iptables","0").catch(()=>{});let s=H(r,"hosts");return await u(s,`127.0.0.1 localhost
`),await l("mount",["--bind",s,"/etc/hosts"]),t}allocate(){let e=++this.nodes;if(e>N)throw new Error(`A sandbox can start ${N} real nodes in its life.`);return{number:e,address:`10.77.0.${e+1}`,podCidr:`10.244.${e}.0/24`}}async connect({number:e,address:r,podCidr:t},i){await this.ip(`link add node${e} type veth peer name eth0 netns ${i}`),await this.ip(`link set node${e} master ${d} up`),await this.ip(`route add ${t} via ${r}`)}async publish(e){let r=++this.names,t=`127.1.${Math.floor(r/250)}.${r%250+1}`;return await T("/etc/hosts",`${t} ${e}
`),t}ip(e){return l("ip",e.split(" "),{env:this.env})}};var K="10.96.0.10";function ge(o){return{"boot.sh":J(o),"containerd.toml":U(o),"kubelet.json":JSON.stringify(V(o)),...o.hasCni?B(o):{"cni/.keep":""},"sysctl/overcommit_memory":"1","sysctl/panic":"10","sysctl/panic_on_oops":"1"}}n(ge,"nodeFiles");var B=n(o=>({"cni/pods.conflist":JSON.stringify(W(o))}),"cniFiles");function J({hierarchies:o,address:e,hasCloudProvider:r,kubeletRoot:t}){return`set -eu
cd "$NODE_FOLDER"
echo "$NODE_NAME" > /proc/sys/kernel/hostname
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
${o.map(({controllers:s})=>{if(s==="")return"mount -t cgroup2 cgroup2 /sys/fs/cgroup";let[a,c]=s.startsWith("name=")?[s.slice(5),`none,${s}`]:[s,s];return`mkdir /sys/fs/cgroup/${a}; mount -t cgroup -o ${c} cgroup /sys/fs/cgroup/${a}`}).join(`
`)}
mount --bind lib /var/lib
mount --bind log /var/log
mount -t tmpfs tmpfs /run
mount --bind sysctl/overcommit_memory /proc/sys/vm/overcommit_memory
mount --bind sysctl/panic /proc/sys/kernel/panic
mount --bind sysctl/panic_on_oops /proc/sys/kernel/panic_on_oops
mount --make-rshared /

touch awaiting-network
until ip link show eth0 > /dev/null 2>&1; do sleep 0.05; done
ip link set lo up
ip address add ${e}/24 dev eth0
ip link set eth0 up
ip route add 10.0.0.0/8 via ${m}
echo 1 > /proc/sys/net/ipv4/ip_forward

containerd --config containerd.toml > containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do kill -0 $!; sleep 0.05; done
ctr --namespace k8s.io images import "$IMAGE_ARCHIVE"
"$PROGRAMS/kube-proxy" --kubeconfig "$KUBECONFIG" --hostname-override "$NODE_NAME" --bind-address ${e} \\
  --proxy-mode iptables --cluster-cidr 10.244.0.0/16 --oom-score-adj 0 --conntrack-max-per-core 0 \\
  --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0 > kube-proxy.log 2>&1 &
mkfifo upgrades
while :; do
  "$PROGRAMS/kubelet" --config kubelet.json --kubeconfig "$KUBECONFIG" --hostname-override "$NODE_NAME" \\
    --root-dir ${t} --node-ip ${e} ${r?"--cloud-provider external":""} &
  kubelet=$!
  (read -r folder < upgrades; echo "$folder" > next; kill $kubelet) &
  # Unless it was stopped for an upgrade, the node ends with it.
  wait $kubelet || [ -e next ]
  PROGRAMS=$(cat next); rm next
done
`}n(J,"bootScript");var U=n(({folder:o,unpacked:e})=>`version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.zfs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${P}"
# Lowering a process's OOM score needs CAP_SYS_RESOURCE, which even root may lack.
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = ${JSON.stringify(x(e,"usr/lib/cni"))}, conf_dir = ${JSON.stringify(x(o,"cni"))} }
`,"containerdConfig"),V=n(({address:o,authority:e,taints:r,kubeletRoot:t})=>({apiVersion:"kubelet.config.k8s.io/v1beta1",kind:"KubeletConfiguration",address:o,registerWithTaints:r,authentication:{x509:{clientCAFile:e}},cgroupDriver:"cgroupfs",failSwapOn:!1,oomScoreAdj:0,protectKernelDefaults:!0,resolvConf:"",clusterDNS:[K],clusterDomain:"cluster.local",imageGCHighThresholdPercent:100,evictionHard:{"memory.available":"100Mi"},volumePluginDir:`${t}/flex`,nodeStatusUpdateFrequency:"1s"}),"kubeletConfig"),W=n(({podCidr:o})=>({cniVersion:"1.0.0",name:"pods",plugins:[{type:"bridge",bridge:"cni0",isGateway:!0,hairpinMode:!0,ipam:{type:"host-local",subnet:o,routes:[{dst:"10.0.0.0/8"}]}}]}),"cniConfig");export{G as a,$ as b,L as c,te as d,P as e,m as f,E as g,K as h,ge as i,B as j};
