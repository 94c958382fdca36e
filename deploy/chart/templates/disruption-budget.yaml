{{- if gt (int .Values.server.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "xpuview.metadata" (list . "server" (include "xpuview.name" .)) }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "xpuview.selector" (list . "server") | nindent 6 }}
{{- end }}
