{{- range $component, $_ := include "xpuview.accounts" . | fromJson }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "xpuview.metadata" (list $ $component (printf "%s-%s" (include "xpuview.name" $) $component)) }}
{{- end }}
