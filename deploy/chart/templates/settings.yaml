apiVersion: v1
kind: ConfigMap
{{ include "xpuview.metadata" (list . "server" (printf "%s-settings" (include "xpuview.name" .))) }}
data:
  settings.yaml: |
    {{- include "xpuview.settings" . | nindent 4 }}
