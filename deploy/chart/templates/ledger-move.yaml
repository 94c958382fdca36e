{{- /* A hook, so that no server starts on PostgreSQL unless the file's rows are there. */}}
{{- $name := include "xpuview.name" . }}
{{- $postgres := .Values.ledger.postgres }}
{{- $running := dict }}
{{- if and $postgres.secretName $postgres.moveFile .Release.IsUpgrade }}
  {{- $running = lookup "apps/v1" "Deployment" .Release.Namespace $name }}
{{- end }}
{{- range dig "spec" "template" "spec" "volumes" list $running }}
{{- if and (eq .name "ledger") .persistentVolumeClaim }}
{{- if $running.spec.replicas }}
  {{- fail "the ledger is on a volume, and can be moved to PostgreSQL only while no server runs. Upgrade with server.replicas=0 alone first. To leave it behind, set ledger.postgres.moveFile=false" }}
{{- end }}
{{- $server := $.Values.server }}
apiVersion: batch/v1
kind: Job
{{ include "xpuview.metadata" (list $ "move" (printf "%s-move" $name)) }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        {{- merge (include "xpuview.labels" (list $ "move") | fromYaml) $server.podLabels | toYaml | nindent 8 }}
      {{- with $server.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "xpuview.placement" (list $ $server) | nindent 6 }}
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {{- toYaml $server.podSecurityContext | nindent 8 }}
      containers:
        - name: move
          {{- include "xpuview.image" $ | nindent 10 }}
          args:
            - migrate
            - --db=/var/lib/xpuview/ledger.db
            - {{ print "--cluster-name=" $.Values.clusterName | quote }}
          env:
            - name: XPUVIEW_DB
              valueFrom:
                secretKeyRef: {name: {{ quote $postgres.secretName }}, key: {{ quote $postgres.secretKey }}}
            {{- with $server.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml $server.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: ledger, mountPath: /var/lib/xpuview}
            - {name: tmp, mountPath: /tmp}
            {{- if $.Values.settingsSecrets }}
            - {name: settings, mountPath: /etc/xpuview, readOnly: true}
            {{- end }}
            {{- with $server.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {{ toJson . }}
        - {name: tmp, emptyDir: {}}
        {{- /* The URL may name files of theirs, such as the database's authority. */}}
        {{- with $.Values.settingsSecrets }}
        - name: settings
          projected:
            sources:
              {{- range . }}
              - secret: {name: {{ quote . }}}
              {{- end }}
        {{- end }}
        {{- with $server.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
