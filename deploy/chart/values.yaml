# docs/chart.md explains these.

image:
  # Required. No image is published: build one with scripts/image or the Containerfile.
  repository: ""
  # The chart's appVersion by default.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The start of every object's name. By default the release's name, with -xpuview unless it has that word.
fullnameOverride: ""

# The cluster's name in the ledger, and its `cluster` label in Prometheus. On SQLite it is `default`
# unless set. On PostgreSQL it is required, and no other cluster on that database may have it.
clusterName: ""

# The settings file of docs/settings.md. The chart sets `listen`, `database`, `cluster` and `tls` of `server`.
settings:
  server:
    access:
      tokens: true

# Secrets whose keys become files beside the settings, for such as `webhooks.secretFile: webhook.secret`.
settingsSecrets: []

# Usage comes from the agents, and from `settings.prometheus.url` if that is set.
usage:
  # URLs of exporters to scrape, in place of that Prometheus and of discovery.
  exporters: []
  # Look for a Prometheus or for exporters. The server may then GET any Service or pod through the API server's proxy.
  discover: false

ledger:
  postgres:
    # A Secret with a postgres:// URL. The ledger is then there, and no volume is made.
    secretName: ""
    secretKey: url
    # The upgrade that leaves SQLite first moves that ledger here, under `clusterName`.
    moveFile: true
  # The volume of an SQLite ledger.
  persistence:
    # If false, no claim is used, and the ledger is lost with each pod.
    enabled: true
    existingClaim: ""
    # The cluster's default class if empty, and no class if "-".
    storageClass: ""
    size: 10Gi
    # The claim outlasts `helm uninstall`.
    keep: true

tls:
  enabled: false
  # A Secret with tls.crt and tls.key, for NAME.NAMESPACE.svc. If empty, the chart makes one.
  secretName: ""
  # Its key that has the authority. If empty, agents and Prometheus trust the public ones.
  caKey: ca.crt

server:
  # More than one takes PostgreSQL.
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {cpu: "2", memory: 1Gi}
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  # If empty, replicas prefer different nodes.
  affinity: {}
  podAnnotations: {}
  podLabels: {}
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

agent:
  enabled: true
  # One DaemonSet for each entry, which has a `name` and any of the keys below. No node may be in two.
  # With no entry, there is one DaemonSet.
  pools: []

  # The pod gets only the access to its host that these need.
  collectors: [nvml, dcmi, amd, kernel, kubelet, images, data, mounts, machine]
  # Carry out `xpuview delete`.
  allowDelete: false
  interval: 10s

  # Where a path below is left empty, the agent searches for it, and so gets the host's root to read.
  nvml:
    # `host`: the host's library. `runtime`: NVIDIA's container runtime adds it; see runtimeClassName.
    from: host
    # The host's folder with libnvidia-ml.so.1.
    folder: ""
  dcmi:
    # The host's folder of Ascend's driver, usually /usr/local/Ascend/driver.
    folder: ""
  containerRuntime:
    # Such as /run/containerd/containerd.sock.
    socket: ""
    # Where it keeps images, such as /var/lib/containerd.
    folder: ""
  kubelet:
    podResources: /var/lib/kubelet/pod-resources
    devicePlugins: /var/lib/kubelet/device-plugins
  data:
    # The host's folders of cached datasets. Without one, `data` is off.
    roots: []
    depth: 1
    ignoreMountsOf: []
  uploaderLabel: ""
  stateFolder: /var/lib/xpuview
  # Further folders of the host to read, such as /run/systemd/netif.
  extraHostFolders: []
  # What all these paths are below, as the kubelet sees it.
  hostRoot: /

  runtimeClassName: ""
  priorityClassName: system-node-critical
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {cpu: 500m, memory: 256Mi}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{operator: Exists}]
  # A virtual node has no host to read.
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {key: type, operator: NotIn, values: [virtual-kubelet]}
              - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
  maxUnavailable: 10%
  podAnnotations: {}
  podLabels: {}
  extraEnv: []

# A ResourceQuota that admits critical pods outside kube-system. GKE wants one, and gets it unasked.
criticalPodsQuota: false

rbac:
  # If false, the accounts are made, and their roles are left to you.
  create: true
  # Subjects to bind to the ready roles, such as {kind: Group, name: ml-platform}.
  viewers: []
  operators: []
  # The server may read the ConfigMaps of kube-system, which Ascend and topology nodes need.
  systemConfigMaps: true
  # By API group, the resources that own pods, beside Kubernetes' own. Add yours; null takes a group away.
  owners:
    apps.kruise.io: [clonesets, statefulsets]
    argoproj.io: [rollouts, workflows]
    batch.volcano.sh: [jobs]
    jobset.x-k8s.io: [jobsets]
    kubeflow.org: [jaxjobs, mpijobs, mxjobs, notebooks, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    leaderworkerset.x-k8s.io: [leaderworkersets]
    mindxdl.gitee.com: [ascendjobs]
    ray.io: [rayclusters, rayjobs, rayservices]
    serving.knative.dev: [configurations, revisions, services]
    serving.kserve.io: [inferenceservices, llminferenceservices]
    sparkoperator.k8s.io: [sparkapplications]
    trainer.kubeflow.org: [trainjobs]

service:
  type: ClusterIP
  port: 8750
  # For NodePort and LoadBalancer. Kubernetes chooses one if it is 0.
  nodePort: 0
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  # A Secret with the certificate for that host.
  tlsSecretName: ""
  annotations: {}

networkPolicy:
  # Only the agents, the other replicas and the peers in `from` reach the server, and nothing reaches an agent.
  enabled: false
  from: []

serviceMonitor:
  enabled: false
  # The alerts need 2m or less.
  interval: 30s
  # Those by which your Prometheus selects ServiceMonitors.
  labels: {}
