#!/usr/bin/env bash
# Runs containerd and kubelet inside the namespaces that `cluster node` makes.
set -euo pipefail
mkdir -p /var/lib/kubelet kubelet podlogs cni
mount --make-rshared /
mount --bind kubelet /var/lib/kubelet
mount -t tmpfs none /var/log
mount -t tmpfs none /run
# kubelet insists on these values: it gets private copies, and the kernel's own stay read-only.
mount --bind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1 vm/panic_on_oom=0 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  copy=sysctl-$(basename "${setting%=*}")
  echo "${setting#*=}" >"$copy"
  [[ ! -e /proc/sys/${setting%=*} ]] || mount --bind "$copy" "/proc/sys/${setting%=*}"
done

if [[ -n ${IMAGE_DISK:-} ]]; then
  mkdir -p containerd-root
  mount -t tmpfs -o "size=$IMAGE_DISK" none containerd-root
fi

# A host's root for an agent, with nothing of the real one but the lab's own folder.
mkdir -p /run/host/{proc,sys,dev,run/containerd,var/lib/kubelet} "/run/host$PWD"
mount -t proc proc /run/host/proc
mount --rbind "$PWD" "/run/host$PWD"
mount --rbind /var/lib/kubelet /run/host/var/lib/kubelet
ln -s "../..$PWD/containerd.sock" /run/host/run/containerd/containerd.sock

if [[ -f ../node.ip ]]; then
  node_ip=$(cat ../node.ip)
  # These settings are those of the lab's own network namespace.
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,rw /proc/sys/net
  mkdir -p /var/lib/cni
  mount -t tmpfs none /var/lib/cni
  echo '{"cniVersion": "0.4.0", "name": "lab", "type": "ptp",
    "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}' >cni/lab.conf
  # What the runtime expects of a /dev that a pod mounts.
  mkdir /run/host/dev/shm
  cp -a /dev/{null,urandom} /run/host/dev
else
  echo '{"cniVersion": "0.4.0", "name": "lab", "type": "loopback"}' >cni/lab.conf
fi
cat >containerd.toml <<END
version = 2
root = "$PWD/containerd-root"
state = "$PWD/containerd-state"
[grpc]
address = "$PWD/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$PWD/cni"
[plugins."io.containerd.internal.v1.opt"]
path = "$PWD/opt"
END
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: ${node_ip:-127.0.0.1}
port: $PORT
healthzPort: 0
readOnlyPort: 0
containerRuntimeEndpoint: unix://$PWD/containerd.sock
cgroupsPerQOS: false
enforceNodeAllocatable: []
makeIPTablesUtilChains: false
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {}
localStorageCapacityIsolation: false
podLogsDir: $PWD/podlogs
volumePluginDir: $PWD/volume-plugins
resolvConf: ""
nodeStatusUpdateFrequency: 2s
authentication: {anonymous: {enabled: false}, webhook: {enabled: true}, x509: {clientCAFile: ../client-ca.crt}}
END
[[ -z ${node_ip:-} ]] || printf '%s\n' "clusterDNS: [$node_ip]" "clusterDomain: cluster.local" >>kubelet.yaml

containerd -c containerd.toml >containerd.log 2>&1 &
until ctr -a "$PWD/containerd.sock" version >/dev/null 2>&1; do sleep 0.2; done
for name in pause train unused; do
  python3 "$(dirname "$0")/busybox_image.py" "localhost/$name:1" | ctr -a "$PWD/containerd.sock" -n k8s.io images import -
done
# As systemd would, it starts the kubelet again if that is killed.
while true; do
  "$KUBELET" --config kubelet.yaml --kubeconfig "$KUBECONFIG" --hostname-override gpu-1 \
    --node-ip "${node_ip:-}" --cert-dir "$PWD/pki" >>kubelet.log 2>&1 &
  echo $! >kubelet.pid
  wait $! || sleep 0.5
done
