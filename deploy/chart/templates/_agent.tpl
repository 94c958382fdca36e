{{/*
What a pool's collectors need of the host, as JSON. Takes the pool's values.
A mount's `from` is a path of the host. Only the state folder and, for deletion, the cache roots are written.
*/}}
{{- define "xpuview.agent.access" -}}
{{- $collectors := empty .data.roots | ternary (without .collectors "data") .collectors -}}
{{- $on := dict -}}
{{- range $collectors }}{{ $_ := set $on . true }}{{ end -}}
{{- $nvmlOfRuntime := and $on.nvml (eq .nvml.from "runtime") -}}
{{- $nvmlOfHost := and $on.nvml (not $nvmlOfRuntime) -}}
{{- $usesRuntime := or $on.images $on.data -}}

{{- /* Only a privileged container may open a device that no plugin has given it. */ -}}
{{- $privileged := or $on.nvml $on.dcmi $on.kernel $on.machine -}}
{{- $processes := or $on.nvml $on.dcmi $on.amd $on.kernel $on.data $on.mounts -}}
{{- $searches := or (and $nvmlOfHost (not .nvml.folder)) (and $on.dcmi (not .dcmi.folder))
      (and $usesRuntime (not .containerRuntime.socket)) (and $on.images (not .containerRuntime.folder)) -}}
{{- $wholeRoot := or $searches $on.mounts -}}

{{- $capabilities := list -}}
{{- if $usesRuntime }}{{ $capabilities = append $capabilities "DAC_READ_SEARCH" }}{{ end -}}
{{- if $on.data }}{{ $capabilities = append $capabilities "SYS_PTRACE" }}{{ end -}}
{{- if and $on.data .allowDelete }}{{ $capabilities = concat $capabilities (list "DAC_OVERRIDE" "FOWNER") }}{{ end -}}

{{- /* By the path in the container, so that none is there twice and each comes after those above it. */ -}}
{{- $mounts := dict "/var/lib/xpuview" (dict "from" .stateFolder "writable" true "type" "DirectoryOrCreate") -}}
{{- if $wholeRoot -}}
  {{- $_ := set $mounts "/host" (dict "from" "/" "follows" true) -}}
{{- else -}}
  {{- $folders := .extraHostFolders -}}
  {{- if $processes }}{{ $folders = append $folders "/proc" }}{{ end -}}
  {{- if $privileged }}{{ $folders = append $folders "/dev" }}{{ end -}}
  {{- if or $on.amd $on.machine }}{{ $folders = append $folders "/sys" }}{{ end -}}
  {{- if $on.images }}{{ $folders = append $folders .containerRuntime.folder }}{{ end -}}
  {{- range $folders }}{{ $_ := set $mounts (clean (printf "/host%s" .)) (dict "from" .) }}{{ end -}}
{{- end -}}
{{- if $on.data -}}
  {{- range .data.roots -}}
    {{- $_ := set $mounts (clean (printf "/host%s" .)) (dict "from" . "writable" $.allowDelete "follows" true) -}}
  {{- end -}}
{{- end -}}
{{- /* Sockets come by their folders, as a restart makes them anew. */ -}}
{{- if $on.kubelet -}}
  {{- $_ := set $mounts "/kubelet/pod-resources" (dict "from" .kubelet.podResources) -}}
  {{- $_ := set $mounts "/kubelet/device-plugins" (dict "from" .kubelet.devicePlugins) -}}
{{- end -}}
{{- $socket := "" -}}
{{- if and $usesRuntime .containerRuntime.socket -}}
  {{- $socket = printf "/runtime/%s" (base .containerRuntime.socket) -}}
  {{- $_ := set $mounts "/runtime" (dict "from" (dir .containerRuntime.socket) "follows" true) -}}
{{- end -}}
{{- /* A privileged container's own /dev lacks the devices of a driver that loads after it has started. */ -}}
{{- if and $privileged (not $nvmlOfRuntime) -}}
  {{- $_ := set $mounts "/dev" (dict "from" "/dev" "writable" true) -}}
{{- end -}}

{{- $libraries := list -}}
{{- if $nvmlOfRuntime -}}
  {{- $libraries = list "/usr/lib64" -}}
{{- else if and $nvmlOfHost .nvml.folder -}}
  {{- $libraries = list "/nvml" -}}
  {{- $_ := set $mounts "/nvml" (dict "from" .nvml.folder) -}}
{{- end -}}
{{- if and $on.dcmi .dcmi.folder -}}
  {{- $driver := "/usr/local/Ascend/driver" -}}
  {{- range list "/lib64/driver" "/lib64/common" "/lib64" }}{{ $libraries = append $libraries (print $driver .) }}{{ end -}}
  {{- $_ := set $mounts $driver (dict "from" .dcmi.folder) -}}
{{- end -}}
{{- /* The image's come first, as the host's folder may have another glibc. */ -}}
{{- if $libraries }}{{ $libraries = concat (list "/lib/x86_64-linux-gnu" "/lib/aarch64-linux-gnu") $libraries }}{{ end -}}

{{- dict "collectors" $collectors "privileged" (not (not $privileged)) "processes" $processes "capabilities" $capabilities
      "mounts" $mounts "socket" $socket "libraries" $libraries "nvmlOfRuntime" $nvmlOfRuntime | toJson -}}
{{- end }}

{{/* {"pools": [...]} as JSON: each pool's own values over those of `agent`. */}}
{{- define "xpuview.agent.pools" -}}
{{- $pools := list -}}
{{- if .Values.agent.enabled -}}
  {{- range .Values.agent.pools | default (list (dict "name" "")) -}}
    {{- $pools = append $pools (mergeOverwrite (deepCopy (omit $.Values.agent "pools")) .) -}}
  {{- end -}}
{{- end -}}
{{- dict "pools" $pools | toJson -}}
{{- end }}
