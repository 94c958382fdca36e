apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    labels: {}
    name: a
  spec: {}
  status:
    addresses:
    - address: 192.0.2.1
      type: InternalIP
    allocatable:
      cpu: '16'
      memory: 64Gi
      nvidia.com/gpu: '2'
      pods: '110'
    capacity:
      cpu: '16'
      memory: 64Gi
      nvidia.com/gpu: '2'
      pods: '110'
    conditions:
    - status: 'True'
      type: Ready
- apiVersion: v1
  kind: Pod
  metadata:
    name: p
    namespace: default
  spec:
    containers:
    - image: localhost/train:1
      name: main
      resources:
        limits:
          nvidia.com/gpu: '1'
    nodeName: a
  status:
    phase: Running
- apiVersion: v1
  count: 2
  involvedObject:
    kind: Node
    name: a
    uid: a
  kind: Event
  lastTimestamp: '2026-01-01T00:00:00Z'
  message: m
  metadata:
    name: e
    namespace: default
  reason: Trouble
  source:
    component: kubelet
  type: Warning
kind: List
