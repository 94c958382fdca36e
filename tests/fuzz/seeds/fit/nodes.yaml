kind: JobSet
metadata: {name: j}
spec:
  replicatedJobs:
  - {name: a, replicas: 2, template: {spec: {template: {metadata: {labels: {app: j}}, spec: {
      tolerations: [{key: k, operator: Exists}], runtimeClassName: r,
      volumes: [{name: v, persistentVolumeClaim: {claimName: c}}],
      affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z, labelSelector: {matchLabels: {app: j}}}]}},
      containers: [{name: m, ports: [{hostPort: 80}], resources: {limits: {nvidia.com/gpu: 4, cpu: 1}}}]}}}}}
  - {name: b, template: {spec: {parallelism: 3, template: {spec: {containers: [{name: m, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}}
#cluster
- {kind: Node, metadata: {name: a, labels: {z: '1'}}, status: {capacity: {cpu: 8, pods: 9, nvidia.com/gpu: 8}, conditions: [{type: Ready, status: 'True'}]}}
- {kind: Node, metadata: {name: b, labels: {z: '2'}}, spec: {taints: [{key: k, effect: NoSchedule}]}, status: {capacity: {cpu: 8, pods: 9, nvidia.com/gpu: 4}, conditions: [{type: Ready, status: 'True'}]}}
- {kind: Pod, metadata: {name: p}, spec: {nodeName: a, containers: [{name: m, ports: [{hostPort: 80}], resources: {limits: {nvidia.com/gpu: 3}}}]}, status: {phase: Running}}
- {kind: Pod, metadata: {name: w}, spec: {nodeSelector: {z: '1'}, containers: [{name: m, resources: {limits: {nvidia.com/gpu: 8}}}]}}
- {kind: PersistentVolumeClaim, metadata: {name: c}, spec: {volumeName: v}}
- {kind: PersistentVolume, metadata: {name: v}, spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: z, operator: Exists}]}]}}}}
- {kind: RuntimeClass, metadata: {name: r}, overhead: {podFixed: {cpu: 1}}}
- {kind: ResourceQuota, metadata: {name: q}, status: {hard: {pods: 9}, used: {pods: 2}}}
