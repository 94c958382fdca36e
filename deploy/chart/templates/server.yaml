{{- $name := include "xpuview.name" . }}
{{- $postgres := .Values.ledger.postgres }}
{{- $server := deepCopy .Values.server }}
{{- $selector := include "xpuview.selector" (list . "server") | fromYaml }}
{{- if and (gt (int $server.replicas) 1) (not $server.affinity) }}
  {{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $selector) }}
  {{- $apart := dict "preferredDuringSchedulingIgnoredDuringExecution" (list (dict "weight" 100 "podAffinityTerm" $term)) }}
  {{- $_ := set $server "affinity" (dict "podAntiAffinity" $apart) }}
{{- end }}
{{- $scheme := include "xpuview.scheme" . }}
apiVersion: apps/v1
kind: Deployment
{{ include "xpuview.metadata" (list . "server" $name) }}
spec:
  replicas: {{ $server.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  strategy:
    {{- if $postgres.secretName }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  template:
    metadata:
      labels:
        {{- merge (include "xpuview.labels" (list . "server") | fromYaml) $server.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* Most settings are read only at the start. */}}
        {{- merge (dict "checksum/settings" (include "xpuview.settings" . | sha256sum)) $server.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "xpuview.placement" (list . $server) | nindent 6 }}
      serviceAccountName: {{ $name }}-server
      securityContext: {{- toYaml $server.podSecurityContext | nindent 8 }}
      containers:
        - name: server
          {{- include "xpuview.image" . | nindent 10 }}
          args:
            - serve
            {{- range .Values.usage.exporters }}
            - {{ print "--exporter=" . | quote }}
            {{- end }}
            {{- if not (or .Values.usage.discover .Values.usage.exporters (dig "prometheus" "url" "" .Values.settings)) }}
            - --no-metrics
            {{- end }}
            {{- range $server.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: XPUVIEW_SETTINGS, value: /etc/xpuview/settings.yaml}
            {{- if $postgres.secretName }}
            - name: XPUVIEW_DB
              valueFrom:
                secretKeyRef: {name: {{ quote $postgres.secretName }}, key: {{ quote $postgres.secretKey }}}
            {{- end }}
            {{- with $server.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: api, containerPort: 8750}
          {{- /* A large ledger may have to be backed up and migrated first. */}}
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ upper $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 900
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ upper $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ upper $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml $server.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/xpuview, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if not $postgres.secretName }}
            - {name: ledger, mountPath: /var/lib/xpuview}
            {{- end }}
            {{- if .Values.tls.enabled }}
            - {name: tls, mountPath: /etc/xpuview-tls, readOnly: true}
            {{- end }}
            {{- with $server.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: settings
          projected:
            sources:
              - configMap: {name: {{ $name }}-settings}
              {{- range .Values.settingsSecrets }}
              - secret: {name: {{ quote . }}}
              {{- end }}
        - {name: tmp, emptyDir: {}}
        {{- if not $postgres.secretName }}
        - name: ledger
          {{- if .Values.ledger.persistence.enabled }}
          persistentVolumeClaim:
            claimName: {{ .Values.ledger.persistence.existingClaim | default (printf "%s-ledger" $name) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
        {{- if .Values.tls.enabled }}
        - name: tls
          secret: {secretName: {{ include "xpuview.tlsSecret" . | quote }}}
        {{- end }}
        {{- with $server.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
