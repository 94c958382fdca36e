{{/* The Service's name, and the start of all others. */}}
{{- define "xpuview.name" -}}
{{- $usual := contains "xpuview" .Release.Name | ternary .Release.Name (printf "%s-xpuview" .Release.Name) -}}
{{- .Values.fullnameOverride | default $usual | replace "." "-" | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "xpuview.host" -}}
{{ include "xpuview.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "xpuview.scheme" -}}
{{ ternary "https" "http" .Values.tls.enabled }}
{{- end }}

{{- define "xpuview.tlsSecret" -}}
{{ .Values.tls.secretName | default (printf "%s-tls" (include "xpuview.name" .)) }}
{{- end }}

{{/* Empty if the public authorities are to be trusted. */}}
{{- define "xpuview.caKey" -}}
{{- if .Values.tls.enabled }}{{ empty .Values.tls.secretName | ternary "ca.crt" .Values.tls.caKey }}{{ end -}}
{{- end }}

{{- define "xpuview.cluster" -}}
{{ .Values.clusterName | default "default" }}
{{- end }}

{{/* Takes (list $ COMPONENT), as does the next. */}}
{{- define "xpuview.selector" -}}
app.kubernetes.io/name: xpuview
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "xpuview.labels" -}}
{{- $top := first . -}}
{{ include "xpuview.selector" . }}
app.kubernetes.io/version: {{ $top.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $top.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $top.Chart.Name $top.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ COMPONENT NAME), for an object in the release's namespace. */}}
{{- define "xpuview.metadata" -}}
metadata:
  name: {{ last . | quote }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "xpuview.labels" (initial .) | nindent 4 }}
{{- end }}
