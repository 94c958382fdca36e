{{- if and .Values.tls.enabled (not .Values.tls.secretName) }}
{{- $secret := include "xpuview.tlsSecret" . }}
{{- /* An upgrade keeps the certificate, which running agents trust. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secret).data }}
{{- if not $data }}
  {{- $name := include "xpuview.name" . }}
  {{- $host := include "xpuview.host" . }}
  {{- $names := list $host (printf "%s.cluster.local" $host) (printf "%s.%s" $name .Release.Namespace) $name "localhost" }}
  {{- $authority := genCA "xpuview authority" 3650 }}
  {{- $made := genSignedCert $name (list "127.0.0.1") $names 3650 $authority }}
  {{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $made.Cert) "tls.key" (b64enc $made.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
{{ include "xpuview.metadata" (list . "server" $secret) }}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
{{- end }}
