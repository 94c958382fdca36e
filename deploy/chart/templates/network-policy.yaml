{{- if .Values.networkPolicy.enabled }}
{{- $name := include "xpuview.name" . }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "xpuview.metadata" (list . "server" (printf "%s-server" $name)) }}
spec:
  podSelector:
    matchLabels: {{- include "xpuview.selector" (list . "server") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8750}]
      from:
        {{- range list "agent" "server" }}
        - podSelector:
            matchLabels: {{- include "xpuview.selector" (list $ .) | nindent 14 }}
        {{- end }}
        {{- with .Values.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- if .Values.agent.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "xpuview.metadata" (list . "agent" (printf "%s-agent" $name)) }}
spec:
  podSelector:
    matchLabels: {{- include "xpuview.selector" (list . "agent") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 8750}]
      to:
        - podSelector:
            matchLabels: {{- include "xpuview.selector" (list . "server") | nindent 14 }}
    {{- /* To any address, as a node's own DNS cache is no pod. */}}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}
{{- end }}
