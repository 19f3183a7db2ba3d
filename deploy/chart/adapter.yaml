# Values for the chart of prometheus-adapter, not for this one. They give the autoscaler its two metrics.
# Prometheus must scrape the servers' pods, and label them with namespace and pod.
rules:
  custom:
    - name: {as: scenecast_open_views}
      seriesQuery: scenecast_open_views{pod!=""}
      metricsQuery: max by (<<.GroupBy>>) (scenecast_open_views{<<.LabelMatchers>>})
      resources: &pods
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
    - name: {as: scenecast_renderer_busy}
      seriesQuery: scenecast_stage_seconds_sum{stage="render",pod!=""}
      metricsQuery: max by (<<.GroupBy>>) (rate(scenecast_stage_seconds_sum{stage="render",<<.LabelMatchers>>}[2m]))
      resources: *pods
