{{- if .Values.rbac.create }}
{{- $name := include "xpuview.name" . }}
{{- $subjects := dict "viewer" .Values.rbac.viewers "operator" .Values.rbac.operators }}
{{- range $component, $_ := include "xpuview.accounts" . | fromJson }}
  {{- $account := dict "kind" "ServiceAccount" "name" (printf "%s-%s" $name $component) "namespace" $.Release.Namespace }}
  {{- $_ := set $subjects $component (list $account) }}
{{- end }}

{{- range list "server" "agent" "viewer" "operator" "metrics" }}
  {{- $rules := include (print "xpuview.rules." .) $ }}
  {{- include "xpuview.role" (dict "top" $ "component" . "name" (printf "%s-%s" $name .) "rules" $rules "subjects" (get $subjects .)) }}
{{- end }}

{{- $ofServer := dict "top" . "component" "server" "subjects" $subjects.server }}
{{- $rule := dict "apiGroups" (list "") "resources" (list "configmaps") "verbs" (list "list" "watch") }}
{{- if .Values.rbac.systemConfigMaps }}
  {{- /* They are selected by label, which a rule cannot be held to. */}}
  {{- include "xpuview.role" (merge (dict "name" (print $name "-server") "namespace" "kube-system" "rules" (list $rule | toYaml)) $ofServer) }}
{{- end }}
{{- $groups := .Values.settings.groupsConfigMap | default "kube-system/xpuview-groups" }}
{{- if ne $groups "none" }}
  {{- $_ := set $rule "resourceNames" (list (base $groups)) }}
  {{- include "xpuview.role" (merge (dict "name" (print $name "-groups") "namespace" (dir $groups) "rules" (list $rule | toYaml)) $ofServer) }}
{{- end }}
{{- end }}
