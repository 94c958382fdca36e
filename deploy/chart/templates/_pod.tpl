{{- define "xpuview.image" -}}
{{- with .Values.image -}}
image: {{ empty .digest | ternary (printf "%s:%s" .repository (.tag | default $.Chart.AppVersion)) (printf "%s@%s" .repository .digest) | quote }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{/* What the server's and the agents' pods have alike. Takes (list $ THEIR_VALUES). */}}
{{- define "xpuview.placement" -}}
{{- /* Those variables would start with XPUVIEW_, as the program's own do. */ -}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (last .) "affinity" "nodeSelector" "priorityClassName" "runtimeClassName" "tolerations" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}
