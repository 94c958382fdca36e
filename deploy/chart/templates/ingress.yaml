{{- with .Values.ingress }}
{{- if .enabled }}
{{- $name := include "xpuview.name" $ }}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "xpuview.metadata" (list $ "server" $name) }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecretName }}}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: {{ $.Values.settings.server.basePath | default "/" | quote }}
            pathType: Prefix
            backend:
              service: {name: {{ quote $name }}, port: {name: api}}
{{- end }}
{{- end }}
