apiVersion: v2
name: xpuview
description: Who holds the GPUs and NPUs of a cluster, how busy they are, and what is really free
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords: [gpu, npu, monitoring]
annotations:
  licenses: Apache-2.0
