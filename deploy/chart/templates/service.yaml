apiVersion: v1
kind: Service
{{ include "xpuview.metadata" (list . "server" (include "xpuview.name" .)) }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "xpuview.selector" (list . "server") | nindent 4 }}
  {{- if gt (int .Values.server.replicas) 1 }}
  {{- /* The pages of a list are kept by the replica that gave the first. */}}
  sessionAffinity: ClientIP
  {{- end }}
  ports:
    - name: api
      port: {{ .Values.service.port }}
      targetPort: api
      appProtocol: {{ include "xpuview.scheme" . }}
      {{- with .Values.service.nodePort }}
      nodePort: {{ . }}
      {{- end }}
