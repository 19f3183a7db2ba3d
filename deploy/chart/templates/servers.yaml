{{- $part := list .Release.Name "server" -}}
{{- if gt (int .Values.servers.replicas) (int .Values.servers.maxReplicas) }}
{{- fail "servers.replicas is above servers.maxReplicas" }}
{{- end }}
{{- if and (ne (int .Values.web.port) 8421) (not .Values.web.url) }}
{{- fail "web.port is not 8421, so links need web.url" }}
{{- end -}}
# The servers keep nothing. It is a StatefulSet because each needs a fixed place in the proxy's ring.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-server
spec:
  serviceName: {{ .Release.Name }}-server
  podManagementPolicy: Parallel
  # Cluster DNS keeps a name for 30 seconds. The proxies must have found a new server before the next one goes.
  minReadySeconds: 45
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.servers.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "scenecast.labels" $part | nindent 6 }}
  template:
    metadata:
      labels: {{- include "scenecast.labels" $part | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7422"
    spec:
      {{- include "scenecast.pod" $part | nindent 6 }}
      # On SIGTERM a server warns the proxy, saves its scenes and lets them go.
      terminationGracePeriodSeconds: 60
      {{- with .Values.servers.runtimeClassName }}
      runtimeClassName: {{ . }}
      {{- end }}
      nodeSelector: {{ toJson .Values.servers.nodeSelector }}
      tolerations: {{ toJson .Values.servers.tolerations }}
      containers:
        - name: server
          image: {{ required "set image to where you have pushed Scenecast's" .Values.image | quote }}
          command: [scenecast-server]
          args:
            - --listen=0.0.0.0:7421
            - --web=:8421
            {{- with .Values.web.url }}
            - {{ print "--web-url=" . | quote }}
            {{- end }}
            {{- range .Values.web.origins }}
            - {{ print "--web-origin=" . | quote }}
            {{- end }}
            - --metrics=0.0.0.0:7422
            - --advertise=$(POD_NAME).{{ include "scenecast.domain" . }}:7421
            - --tokens=/etc/scenecast/tokens.json
            {{- if .Values.servers.tls }}
            - --tls-cert=/etc/server-tls/tls.crt
            - --tls-key=/etc/server-tls/tls.key
            - --peer-ca=/etc/server-tls/ca.crt
            {{- end }}
            - --blob-cache=/var/lib/scenecast/blobs
            - --max-blob-cache-bytes={{ mul .Values.servers.blobCacheGiB 1073741824 }}
            - --device={{ .Values.servers.device }}
            - --log-format=json
            {{- range .Values.servers.flags }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SCENECAST_STORE
              valueFrom: {secretKeyRef: {name: {{ quote .Values.secrets.database }}, key: url}}
          ports:
            - {name: grpc, containerPort: 7421}
            - {name: web, containerPort: 8421}
            - {name: http, containerPort: 7422}
          startupProbe:
            httpGet: {path: /live, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 5
          # It passes while the database is away, since a restart would not help.
          livenessProbe:
            httpGet: {path: /live, port: http}
            timeoutSeconds: 5
          resources: {{ toJson .Values.servers.resources }}
          {{- include "scenecast.container" . | nindent 10 }}
          volumeMounts:
            - {name: tokens, mountPath: /etc/scenecast, readOnly: true}
            - {name: caches, mountPath: /var/lib/scenecast}
            {{- if .Values.servers.tls }}
            - {name: server-tls, mountPath: /etc/server-tls, readOnly: true}
            {{- end }}
      volumes:
        - name: tokens
          secret: {secretName: {{ quote .Values.secrets.tokens }}, defaultMode: 288}
        - name: caches
          emptyDir: {sizeLimit: {{ add .Values.servers.blobCacheGiB 3 }}Gi}
        {{- if .Values.servers.tls }}
        - name: server-tls
          secret: {secretName: {{ include "scenecast.serverTls" . | quote }}, defaultMode: 288}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-server
spec:
  clusterIP: None
  # The proxy checks health itself, and a server that is draining must keep its name.
  publishNotReadyAddresses: true
  selector: {{- include "scenecast.labels" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 7421}
    - {name: web, port: 8421}
    - {name: http, port: 7422}
---
{{ include "scenecast.budget" $part }}
{{- if .Values.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}-server
spec:
  podSelector:
    matchLabels: {{- include "scenecast.labels" $part | nindent 6 }}
  ingress:
    - ports: [{port: http}]
    - ports: [{port: grpc}, {port: web}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: scenecast
              app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
