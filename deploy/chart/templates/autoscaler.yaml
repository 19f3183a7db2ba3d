{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ .Release.Name }}-server
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: {{ .Release.Name }}-server}
  minReplicas: {{ .Values.servers.replicas }}
  maxReplicas: {{ .Values.servers.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: scenecast_open_views}
        target: {type: AverageValue, averageValue: {{ quote .Values.autoscaling.openViews }}}
    - type: Pods
      pods:
        metric: {name: scenecast_renderer_busy}
        target: {type: AverageValue, averageValue: {{ quote .Values.autoscaling.rendererBusy }}}
  behavior:
    # Each server that goes makes its viewers reconnect.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
{{- end }}
