{{- if .Values.serviceMonitor.enabled }}
{{- $name := include "xpuview.name" . }}
{{- $logsIn := .Values.settings.server.access.tokens }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.serviceMonitor.labels (include "xpuview.labels" (list . "metrics") | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "xpuview.selector" (list . "server") | nindent 6 }}
  endpoints:
    - port: api
      path: /metrics
      scheme: {{ include "xpuview.scheme" . }}
      interval: {{ .Values.serviceMonitor.interval }}
      {{- /* Or `namespace` and `node` would be those of the server's pod. */}}
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: cluster, replacement: {{ include "xpuview.cluster" . | quote }}}
        {{- /* The alerts know a server that is down by this, whatever the Service is called. */}}
        - {action: replace, targetLabel: job, replacement: xpuview}
      {{- if $logsIn }}
      authorization:
        credentials: {name: {{ $name }}-metrics, key: token}
      {{- end }}
      {{- if .Values.tls.enabled }}
      tlsConfig:
        serverName: {{ include "xpuview.host" . }}
        {{- with include "xpuview.caKey" . }}
        ca:
          secret: {name: {{ include "xpuview.tlsSecret" $ | quote }}, key: {{ quote . }}}
        {{- end }}
      {{- end }}
{{- if $logsIn }}
---
apiVersion: v1
kind: Secret
{{ include "xpuview.metadata" (list . "metrics" (printf "%s-metrics" $name)) }}
  annotations:
    kubernetes.io/service-account.name: {{ $name }}-metrics
type: kubernetes.io/service-account-token
{{- end }}
{{- end }}
