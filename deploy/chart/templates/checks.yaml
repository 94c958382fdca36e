{{- /* Makes no object. It refuses what values.schema.json cannot, or could not say why. */ -}}
{{- if not .Values.image.repository -}}
  {{- fail "image.repository is required, as no image is published. Build one with scripts/image or the Containerfile, put it where your nodes can pull it, and give --set image.repository=NAME" -}}
{{- end -}}

{{- if .Values.ledger.postgres.secretName -}}
  {{- if not .Values.clusterName -}}
    {{- fail "clusterName is required with PostgreSQL, as servers of one name on one database are taken for replicas" -}}
  {{- end -}}
{{- else if gt (int .Values.server.replicas) 1 -}}
  {{- fail "server.replicas is above 1, but an SQLite ledger has one server. Name a Secret with a PostgreSQL URL in ledger.postgres.secretName" -}}
{{- end -}}

{{- range $key, $instead := dict "listen" "service.port" "database" "ledger" "cluster" "clusterName" "tls" "tls" -}}
  {{- if hasKey $.Values.settings.server $key -}}
    {{- fail (printf "settings.server.%s is set by the chart: use the value %s" $key $instead) -}}
  {{- end -}}
{{- end -}}
{{- if hasKey .Values.settings.server "advertise" -}}
  {{- fail "settings.server.advertise would give every replica the same address. Each finds its own" -}}
{{- end -}}
{{- $access := .Values.settings.server.access -}}
{{- if not (or $access.tokens $access.anonymous $access.proxies) -}}
  {{- fail "settings.server.access needs one of tokens, proxies and anonymous" -}}
{{- end -}}
{{- if and .Values.serviceMonitor.enabled (not $access.tokens) $access.proxies -}}
  {{- fail "serviceMonitor.enabled needs settings.server.access.tokens, as Prometheus does not come through your proxy" -}}
{{- end -}}

{{- if and .Values.ingress.enabled (not .Values.ingress.host) -}}
  {{- fail "ingress.enabled needs ingress.host" -}}
{{- end -}}
{{- if and .Values.service.nodePort (eq .Values.service.type "ClusterIP") -}}
  {{- fail "service.nodePort needs service.type NodePort or LoadBalancer" -}}
{{- end -}}
{{- if and .Values.tls.secretName (not .Values.tls.enabled) -}}
  {{- fail "tls.secretName needs tls.enabled" -}}
{{- end -}}

{{- $seen := dict -}}
{{- range (include "xpuview.agent.pools" . | fromJson).pools -}}
  {{- $who := empty .name | ternary "agent" (printf "the agent pool %s" .name) -}}
  {{- $collectors := (include "xpuview.agent.access" . | fromJson).collectors -}}
  {{- if not $collectors -}}
    {{- fail (printf "%s has no collector to run; `data` needs data.roots" $who) -}}
  {{- end -}}
  {{- if and .allowDelete (not (has "images" $collectors)) (not (has "data" $collectors)) -}}
    {{- fail (printf "%s has allowDelete, but neither the collector `images` nor `data` with data.roots" $who) -}}
  {{- end -}}
  {{- $nodes := pick . "nodeSelector" "affinity" | toJson -}}
  {{- $name := .name -}}
  {{- if hasKey $seen $name }}{{ fail (printf "two agent pools are named %s" $name) }}{{ end -}}
  {{- range $other, $itsNodes := $seen -}}
    {{- if eq $itsNodes $nodes -}}
      {{- fail (printf "the agent pools %s and %s select the same nodes: give each a nodeSelector" $other $name) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $seen $name $nodes -}}
{{- end -}}
