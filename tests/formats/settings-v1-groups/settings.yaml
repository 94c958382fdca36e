version: 1
groupsConfigMap: xpuview/groups
groups:
  - name: train
    nodes: pool=train
    purpose: training
    tags: [infiniband, reserved]
    namespaces: [vision]
    cpuLimit: 1.5
    timeouts: {run: 1d, idle: 90m}
  - name: serve
    nodes: pool in (serve, edge)
    purpose: inference
  - name: default
    tags: [unassigned]
