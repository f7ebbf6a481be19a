import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{j as k}from"./chunk-BGUNMGZ4.mjs";import{a as A}from"./chunk-4KRE45YO.mjs";import{a as v,b}from"./chunk-TW3TGRYV.mjs";import{b as f,c as h,f as y}from"./chunk-CI57ZVII.mjs";import{c as g}from"./chunk-Y2PAONUO.mjs";import{a as i,f as x}from"./chunk-HVFAY3NJ.mjs";var $=x(A(),1);import{spawn as O}from"node:child_process";import{closeSync as C,openSync as D,readFileSync as I}from"node:fs";import{createServer as M}from"node:net";var G="127.0.0.1",w=class{constructor(e,o,r,n={}){this.file=e;this.log=r;let s=$.default.sync("setpriv",{nothrow:!0}),[a,...c]=s?[s,"--pdeathsig","KILL",e,...o]:[e,...o],p=D(r,"a"),u=O(a,c,{env:{PATH:process.env.PATH,...n},stdio:["ignore",p,p],detached:!0});C(p),this.pid=u.pid,this.unref=()=>u.unref(),this.ended=new Promise(m=>u.once("exit",m).once("error",m)).then(()=>{this.hasEnded=!0})}file;log;static{i(this,"Daemon")}pid;ended;unref;hasEnded=!1;async until(e,o){let r=i(async()=>{if(this.hasEnded)throw new Error(`${this.file} ended:
${this.lastLines()}`);return e().catch(n=>f(g(n)))},"check");await y(o,2*6e4,n=>h(`${this.file} to start`,r,{signal:n},{intervalMs:100}))}async stop(){this.hasEnded||b(this.pid,"SIGKILL"),await this.ended}lastLines(){return I(this.log,"utf8").trimEnd().split(`
`).slice(-8).join(`
`)}};function L(t,e,o=0){return new Promise((r,n)=>{t.once("error",n).listen(o,e,()=>r(t.address().port))})}i(L,"listen");var[j,F]=[15e3,14e3];async function Z(t=G){for(let e=1;;e++){let o=M();try{let r=await L(o,t,j+Math.floor(Math.random()*F));return await new Promise(n=>o.close(n)),r}catch(r){if(e===20)throw r}}}i(Z,"freePort");import{join as _}from"node:path";var S="localhost/busybox:1";import{writeFile as P}from"node:fs/promises";var l="10.77.0.1",d="nodes",N=240,E=class t{constructor(e){this.env=e}env;static{i(this,"PrivateNetwork")}nodes=0;static async create(e){let o=new t(k(e));return await o.ip(`link add ${d} address 02:00:0a:4d:00:01 type bridge`),await o.ip(`address add ${l}/24 dev ${d}`),await o.ip(`link set ${d} up`),await P("/proc/sys/net/ipv4/ip_forward","1"),await P("/proc/sys/net/bridge/bridge-nf-call-iptables","0").catch(()=>{}),o}allocate(){let e=++this.nodes;if(e>N)throw new Error(`A sandbox can start ${N} real nodes in its life.`);return{number:e,address:`10.77.0.${e+1}`,podCidr:`10.244.${e}.0/24`}}async connect({number:e,address:o,podCidr:r},n){await this.ip(`link add node${e} type veth peer name eth0 netns ${n}`),await this.ip(`link set node${e} master ${d} up`),await this.ip(`route add ${r} via ${o}`)}ip(e){return v("ip",e.split(" "),{env:this.env})}};var T="10.96.0.10";function ue(t){return{"boot.sh":K(t),"containerd.toml":B(t),"kubelet.json":JSON.stringify(J(t)),...t.hasCni?H(t):{"cni/.keep":""},"sysctl/overcommit_memory":"1","sysctl/panic":"10","sysctl/panic_on_oops":"1"}}i(ue,"nodeFiles");var H=i(t=>({"cni/pods.conflist":JSON.stringify(U(t))}),"cniFiles");function K({hierarchies:t,address:e,hasCloudProvider:o,kubeletRoot:r}){return`set -eu
cd "$NODE_FOLDER"
echo "$NODE_NAME" > /proc/sys/kernel/hostname
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
${t.map(({controllers:s})=>{if(s==="")return"mount -t cgroup2 cgroup2 /sys/fs/cgroup";let[a,c]=s.startsWith("name=")?[s.slice(5),`none,${s}`]:[s,s];return`mkdir /sys/fs/cgroup/${a}; mount -t cgroup -o ${c} cgroup /sys/fs/cgroup/${a}`}).join(`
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
ip route add 10.0.0.0/8 via ${l}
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
    --root-dir ${r} --node-ip ${e} ${o?"--cloud-provider external":""} &
  kubelet=$!
  (read -r folder < upgrades; echo "$folder" > next; kill $kubelet) &
  # Unless it was stopped for an upgrade, the node ends with it.
  wait $kubelet || [ -e next ]
  PROGRAMS=$(cat next); rm next
done
`}i(K,"bootScript");var B=i(({folder:t,unpacked:e})=>`version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.zfs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${S}"
# Lowering a process's OOM score needs CAP_SYS_RESOURCE, which even root may lack.
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = ${JSON.stringify(_(e,"usr/lib/cni"))}, conf_dir = ${JSON.stringify(_(t,"cni"))} }
`,"containerdConfig"),J=i(({address:t,authority:e,taints:o,kubeletRoot:r})=>({apiVersion:"kubelet.config.k8s.io/v1beta1",kind:"KubeletConfiguration",address:t,registerWithTaints:o,authentication:{x509:{clientCAFile:e}},cgroupDriver:"cgroupfs",failSwapOn:!1,oomScoreAdj:0,protectKernelDefaults:!0,resolvConf:"",clusterDNS:[T],clusterDomain:"cluster.local",imageGCHighThresholdPercent:100,evictionHard:{"memory.available":"100Mi"},volumePluginDir:`${r}/flex`,nodeStatusUpdateFrequency:"1s"}),"kubeletConfig"),U=i(({podCidr:t})=>({cniVersion:"1.0.0",name:"pods",plugins:[{type:"bridge",bridge:"cni0",isGateway:!0,hairpinMode:!0,ipam:{type:"host-local",subnet:t,routes:[{dst:"10.0.0.0/8"}]}}]}),"cniConfig");export{G as a,w as b,L as c,Z as d,S as e,l as f,E as g,T as h,ue as i,H as j};
