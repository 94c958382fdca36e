kind: Deployment
spec:
  replicas: 3
  template:
    spec:
      initContainers: [{name: i, resources: {limits: {nvidia.com/gpumem: 900}}}]
      containers: [{name: m, resources: {limits: {nvidia.com/gpu: 2, nvidia.com/gpumem: 400, nvidia.com/gpucores: 20}}}]
#cluster
- {kind: Node, metadata: {name: h, annotations: {hami.io/mutex.lock: '2026-01-01T00:00:00Z,a,b', hami.io/node-nvidia-register: 'G1,4,1000,100,A10,0,true:G2,4,1000,100,A10,0,true:'}}, status: {capacity: {pods: 9, nvidia.com/gpu: 8}, conditions: [{type: Ready, status: 'True'}]}}
- {kind: Node, metadata: {name: s}, status: {capacity: {aliyun.com/gpu-count: 2, aliyun.com/gpu-mem: 44, nvidia.com/gpu: 2}, conditions: [{type: Ready, status: 'True'}]}}
- {kind: Pod, metadata: {name: p, annotations: {hami.io/vgpu-devices-allocated: 'G1,NVIDIA,500,10:;'}}, spec: {nodeName: h, containers: [{name: m, resources: {limits: {nvidia.com/gpu: 1}}}]}}
- {kind: Pod, metadata: {name: q}, spec: {containers: [{name: m, resources: {limits: {aliyun.com/gpu-mem: 11}}}]}}
- {kind: Pod, metadata: {name: r, annotations: {gpu-fraction: '0.5'}}, spec: {containers: [{name: m}]}}
- {kind: Pod, metadata: {name: t}, spec: {containers: [{name: m, resources: {limits: {nvidia.com/gpu: 1}}}]}}
