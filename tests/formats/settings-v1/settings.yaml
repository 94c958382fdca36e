version: 1
resources:
- name: example.com/npu
  vendor: Example
  model: X100  # Where the label is missing.
  modelLabel: example.com/product
  memory: 32Gi
- {name: corp.example/vgpu, sameAs: nvidia.com/gpu}
- {name: gpu.intel.com/xe, nodes: pool=video, unitsPerCard: 5}
- {name: huawei.com/Ascend310P, unitsPerCard: 8}
drivers:
- {name: accel.example.com, vendor: example}
