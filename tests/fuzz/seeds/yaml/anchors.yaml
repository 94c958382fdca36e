x: &a {name: n, labels: {b: 1.10}}
kind: Node
metadata: {<<: [*a], uid: !!str 7}
---
- kind: Pod
  metadata:
    name: |
      p
