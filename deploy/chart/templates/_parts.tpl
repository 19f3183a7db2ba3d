{{/* Each takes the release's name and then "server" or "proxy". */}}
{{- define "scenecast.labels" -}}
app.kubernetes.io/name: scenecast
app.kubernetes.io/instance: {{ index . 0 }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "scenecast.pod" -}}
automountServiceAccountToken: false
# Those of a service named scenecast would look like our own variables.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "scenecast.labels" . | nindent 8 }}
{{- end }}

{{- define "scenecast.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ join "-" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "scenecast.labels" . | nindent 6 }}
{{- end }}

{{- define "scenecast.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What follows a server's name in DNS. */}}
{{- define "scenecast.domain" -}}
{{ .Release.Name }}-server.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{- define "scenecast.serverTls" -}}
{{ .Values.secrets.serverTls | default (print .Release.Name "-server-tls") }}
{{- end }}

{{- define "scenecast.backends" -}}
{{- $rest := "resolvers names init-addr none" -}}
resolvers names
    parse-resolv-conf
    hold valid 1s
    hold nx 1s

backend calls
{{- range until (int .Values.servers.maxReplicas) }}
    server s{{ . }} {{ $.Release.Name }}-server-{{ . }}.{{ include "scenecast.domain" $ }}:7421 check port 7422 {{ $rest }}
{{- end }}

backend watches
{{- range until (int .Values.servers.maxReplicas) }}
    server s{{ . }} {{ $.Release.Name }}-server-{{ . }}.{{ include "scenecast.domain" $ }}:7421 track calls/s{{ . }} max-reuse 0 {{ $rest }}
{{- end }}

backend pages
{{- range until (int .Values.servers.maxReplicas) }}
    server s{{ . }} {{ $.Release.Name }}-server-{{ . }}.{{ include "scenecast.domain" $ }}:8421 track calls/s{{ . }} proto h1 {{ $rest }}
{{- end }}
{{- end }}
