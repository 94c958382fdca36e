{{/* The server's settings file: the user's, and what follows from other values. */}}
{{- define "xpuview.settings" -}}
{{- $settings := deepCopy .Values.settings -}}
{{- $server := $settings.server -}}
{{- $_ := set $server "listen" ":8750" -}}
{{- $_ := set $server "cluster" (include "xpuview.cluster" .) -}}
{{- if not .Values.ledger.postgres.secretName -}}
  {{- $_ := set $server "database" "/var/lib/xpuview/ledger.db" -}}
{{- end -}}
{{- if .Values.tls.enabled -}}
  {{- $_ := set $server "tls" (dict "cert" "/etc/xpuview-tls/tls.crt" "key" "/etc/xpuview-tls/tls.key") -}}
{{- end -}}
{{- /* With tokens alone the server answers to any name. Otherwise it has to be told its own. */ -}}
{{- $access := $server.access -}}
{{- if or $access.hosts $access.anonymous $access.proxies -}}
  {{- $host := include "xpuview.host" . -}}
  {{- $own := list (include "xpuview.name" .) $host (printf "%s.cluster.local" $host) -}}
  {{- if .Values.ingress.enabled }}{{ $own = append $own .Values.ingress.host }}{{ end -}}
  {{- $_ := set $access "hosts" (concat ($access.hosts | default list) $own | uniq) -}}
{{- end -}}
{{ toYaml $settings }}
{{- end }}
