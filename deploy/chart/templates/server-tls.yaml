{{- if and .Values.servers.tls (not .Values.secrets.serverTls) }}
{{- $name := include "scenecast.serverTls" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data }}
# Only the proxy and the servers trust its authority, whose key is thrown away.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
type: kubernetes.io/tls
{{- if $kept }}
data: {{ toJson $kept }}
{{- else }}
{{- $authority := genCA "scenecast" 3650 }}
{{- $names := list "scenecast-server" (print "*." (include "scenecast.domain" .)) }}
{{- $certificate := genSignedCert "scenecast-server" nil $names 3650 $authority }}
data:
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
{{- end }}
{{- end }}
