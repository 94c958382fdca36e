{{/* A JSON object whose keys are the components that have a service account. */}}
{{- define "xpuview.accounts" -}}
{{- $accounts := dict "server" true -}}
{{- if .Values.agent.enabled }}{{ $_ := set $accounts "agent" true }}{{ end -}}
{{- if and .Values.serviceMonitor.enabled .Values.settings.server.access.tokens }}{{ $_ := set $accounts "metrics" true }}{{ end -}}
{{- toJson $accounts -}}
{{- end }}

{{/* Takes a dict of top, component, name, rules, subjects, and for a Role its namespace. */}}
{{- define "xpuview.role" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" .name "labels" (include "xpuview.labels" (list .top .component) | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- .rules | trim | nindent 2 }}
{{- if .subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote .name }}}
subjects: {{- toYaml .subjects | nindent 2 }}
{{- end }}
{{- end }}

{{/* The server keeps whole lists, and so has no need of `get`. */}}
{{- define "xpuview.rules.server" }}
- apiGroups: [""]
  resources: [events, limitranges, nodes, persistentvolumeclaims, persistentvolumes, pods, replicationcontrollers, resourcequotas]
  verbs: [list, watch]
- {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
- {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
  verbs: [list, watch]
- {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list, watch]}
- {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}
- {apiGroups: [scheduling.koordinator.sh], resources: [devices], verbs: [list, watch]}
{{- range $group, $resources := .Values.rbac.owners }}
{{- if $resources }}
- {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [list, watch]}
{{- end }}
{{- end }}
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{- if .Values.usage.discover }}
- {apiGroups: [""], resources: [services], verbs: [list]}
- {apiGroups: [""], resources: [pods/proxy, services/proxy], verbs: [get]}
{{- end }}
{{- end }}

{{- define "xpuview.rules.agent" }}
- {apiGroups: [xpuview], resources: [reports], verbs: [create]}
{{- end }}

{{/* Without it, namespaces are <hidden> in /metrics. */}}
{{- define "xpuview.rules.metrics" }}
- {apiGroups: [""], resources: [pods], verbs: [list]}
{{- end }}

{{- define "xpuview.rules.viewer" }}
- {apiGroups: [""], resources: [events, pods], verbs: [list]}
{{- end }}

{{- define "xpuview.rules.operator" }}
{{- include "xpuview.rules.viewer" . }}
- {apiGroups: [""], resources: [nodes], verbs: [patch]}
- {apiGroups: [xpuview], resources: [datasets, images], verbs: [delete]}
{{- end }}
