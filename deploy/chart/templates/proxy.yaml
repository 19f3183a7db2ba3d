{{- $part := list .Release.Name "proxy" -}}
{{- $rules := .Files.Get "haproxy.cfg" -}}
{{- $backends := include "scenecast.backends" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-proxy
data:
  haproxy.cfg: | {{- $rules | nindent 4 }}
  servers.cfg: | {{- $backends | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-proxy
spec:
  replicas: {{ .Values.proxy.replicas }}
  selector:
    matchLabels: {{- include "scenecast.labels" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "scenecast.labels" $part | nindent 8 }}
      annotations:
        checksum/config: {{ print $rules $backends | sha256sum | quote }}
    spec:
      {{- include "scenecast.pod" $part | nindent 6 }}
      containers:
        - name: proxy
          image: {{ quote .Values.proxy.image }}
          command: [haproxy, -f, /etc/scenecast/haproxy.cfg, -f, /etc/scenecast/servers.cfg]
          env:
            - {name: SCENECAST_BIND, value: ":7421"}
            - {name: SCENECAST_WEB_BIND, value: ":8421"}
            - {name: SCENECAST_CERT, value: /etc/tls/tls.crt}
            {{- if .Values.servers.tls }}
            - {name: SCENECAST_SERVER_CA, value: /etc/server-tls/ca.crt}
            {{- end }}
            - {name: SCENECAST_MAX_CLIENTS, value: {{ .Values.proxy.maxClients | int | quote }}}
          ports:
            - {name: grpc, containerPort: 7421}
            - {name: web, containerPort: 8421}
          readinessProbe:
            tcpSocket: {port: grpc}
            initialDelaySeconds: 2
          livenessProbe:
            tcpSocket: {port: grpc}
          resources: {{ toJson .Values.proxy.resources }}
          {{- include "scenecast.container" . | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /etc/scenecast, readOnly: true}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
            {{- if .Values.servers.tls }}
            - {name: server-tls, mountPath: /etc/server-tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name }}-proxy}
        - name: tls
          secret: {secretName: {{ quote .Values.secrets.tls }}, defaultMode: 288}
        {{- if .Values.servers.tls }}
        - name: server-tls
          secret:
            secretName: {{ include "scenecast.serverTls" . | quote }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  type: {{ .Values.proxy.serviceType }}
  selector: {{- include "scenecast.labels" $part | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .Values.proxy.port }}, targetPort: grpc}
    - {name: web, port: {{ .Values.web.port }}, targetPort: web}
---
{{ include "scenecast.budget" $part }}
