{{- with .Values.ledger.persistence }}
{{- if and .enabled (not .existingClaim) (not $.Values.ledger.postgres.secretName) }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "xpuview.metadata" (list $ "server" (printf "%s-ledger" (include "xpuview.name" $))) }}
  {{- if .keep }}
  annotations:
    helm.sh/resource-policy: keep
  {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .storageClass }}
  storageClassName: {{ eq . "-" | ternary "" . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote .size }}
{{- end }}
{{- end }}
