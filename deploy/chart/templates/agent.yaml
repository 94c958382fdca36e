{{- $name := include "xpuview.name" . }}
{{- $caKey := include "xpuview.caKey" . }}
{{- range $pool := (include "xpuview.agent.pools" . | fromJson).pools }}
{{- $access := include "xpuview.agent.access" . | fromJson }}
---
apiVersion: apps/v1
kind: DaemonSet
{{ include "xpuview.metadata" (list $ "agent" (printf "%s-agent-%s" $name .name | trimSuffix "-")) }}
spec:
  selector:
    matchLabels:
      {{- include "xpuview.selector" (list $ "agent") | nindent 6 }}
      xpuview/pool: {{ quote .name }}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: {{ .maxUnavailable }}
  template:
    metadata:
      labels:
        {{- merge (include "xpuview.labels" (list $ "agent") | fromYaml) (omit .podLabels "xpuview/pool") | toYaml | nindent 8 }}
        xpuview/pool: {{ quote .name }}
      {{- with .podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "xpuview.placement" (list $ .) | nindent 6 }}
      serviceAccountName: {{ $name }}-agent
      automountServiceAccountToken: false
      {{- if $access.processes }}
      hostPID: true
      {{- end }}
      containers:
        - name: agent
          {{- include "xpuview.image" $ | nindent 10 }}
          {{- /* The usual place is in /dev, which may be the host's. */}}
          terminationMessagePath: /termination-log
          args:
            - agent
            - --endpoint={{ include "xpuview.scheme" $ }}://{{ include "xpuview.host" $ }}:{{ $.Values.service.port }}
            - --token-file=/etc/xpuview/token
            {{- if $caKey }}
            - --certificate-authority=/etc/xpuview/ca.crt
            {{- end }}
            - --host-root=/host
            - --state-dir=/var/lib/xpuview
            - --interval={{ .interval }}
            {{- if has "kubelet" $access.collectors }}
            - --kubelet-dir=/kubelet
            {{- end }}
            {{- with $access.socket }}
            - {{ print "--cri-socket=" . | quote }}
            {{- end }}
            {{- with .uploaderLabel }}
            - {{ print "--uploader-label=" . | quote }}
            {{- end }}
            {{- if has "data" $access.collectors }}
            {{- range .data.roots }}
            - {{ print "--cache-root=/host" . | quote }}
            {{- end }}
            - --cache-depth={{ .data.depth }}
            {{- range .data.ignoreMountsOf }}
            - {{ print "--ignore-mounts-of=" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .allowDelete }}
            - --allow-delete
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: XPUVIEW_COLLECTORS
              value: {{ join "," $access.collectors }}
            {{- with $access.libraries }}
            - name: LD_LIBRARY_PATH
              value: {{ join ":" . }}
            {{- end }}
            {{- if $access.nvmlOfRuntime }}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- end }}
            {{- with .extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml .resources | nindent 12 }}
          securityContext:
            runAsUser: 0
            runAsGroup: 0
            readOnlyRootFilesystem: true
            {{- if $access.privileged }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              {{- with $access.capabilities }}
              add: {{ toJson . }}
              {{- end }}
            {{- if has "data" $access.collectors }}
            {{- /* The usual profile keeps a container from looking into the host's processes. */}}
            appArmorProfile: {type: Unconfined}
            {{- end }}
            {{- /* Under SELinux, an ordinary container may use none of the host's files. */}}
            seLinuxOptions: {type: spc_t}
            {{- end }}
          volumeMounts:
            - {name: login, mountPath: /etc/xpuview, readOnly: true}
            {{- range $path, $mount := $access.mounts }}
            - name: host-{{ sha256sum $path | trunc 8 }}
              mountPath: {{ quote $path }}
              readOnly: {{ not $mount.writable }}
              {{- if $mount.follows }}
              mountPropagation: HostToContainer
              {{- end }}
            {{- end }}
      volumes:
        - name: login
          projected:
            sources:
              - serviceAccountToken:
                  path: token
                  {{- with $.Values.settings.server.access.audiences }}
                  audience: {{ first . | quote }}
                  {{- end }}
              {{- if $caKey }}
              - secret:
                  name: {{ include "xpuview.tlsSecret" $ | quote }}
                  items: [{key: {{ quote $caKey }}, path: ca.crt}]
              {{- end }}
        {{- range $path, $mount := $access.mounts }}
        - name: host-{{ sha256sum $path | trunc 8 }}
          hostPath:
            path: {{ printf "%s/%s" $pool.hostRoot $mount.from | clean | quote }}
            type: {{ $mount.type | default "Directory" }}
        {{- end }}
{{- end }}
