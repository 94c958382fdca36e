{{- if or .Values.criticalPodsQuota (contains "-gke" .Capabilities.KubeVersion.Version) }}
apiVersion: v1
kind: ResourceQuota
{{ include "xpuview.metadata" (list . "agent" (printf "%s-critical" (include "xpuview.name" .))) }}
spec:
  hard: {pods: "100k"}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}
{{- end }}
