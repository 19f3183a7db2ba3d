# For promtool, which tests/manifests.sh runs. The server "bad" has every fault, and "good" has none.
rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="bad", instance="bad"}', values: "1x60 0x30"}
      - {series: 'up{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_scenes{job="bad", instance="bad"}', values: "1x60"}
      - {series: 'scenecast_scenes{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_healthy{job="bad", instance="bad"}', values: "0x90"}
      - {series: 'scenecast_healthy{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_has_lease{job="bad", instance="bad"}', values: "0x90"}
      - {series: 'scenecast_has_lease{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_leases_lost_total{job="bad", instance="bad"}', values: "0+1x90"}
      - {series: 'scenecast_leases_lost_total{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_workers_lost_total{job="bad", instance="bad"}', values: "0+1x90"}
      - {series: 'scenecast_workers_lost_total{job="good", instance="good"}', values: "1x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="save", le="0.1"}', values: "0x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="save", le="0.1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="save", le="1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="save", le="1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="save", le="+Inf"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="save", le="+Inf"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="queue", le="0.1"}', values: "0x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="queue", le="0.1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="queue", le="1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="queue", le="1"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="bad", instance="bad", stage="queue", le="+Inf"}', values: "0+60x90"}
      - {series: 'scenecast_stage_seconds_bucket{job="good", instance="good", stage="queue", le="+Inf"}', values: "0+60x90"}
      - {series: 'scenecast_fullest_limit_percent{job="bad", instance="bad"}', values: "95x90"}
      - {series: 'scenecast_fullest_limit_percent{job="good", instance="good"}', values: "50x90"}
      - {series: 'scenecast_refused_tokens_total{job="bad", instance="bad"}', values: "0+600x90"}
      - {series: 'scenecast_refused_tokens_total{job="good", instance="good"}', values: "0+1x90"}
      - {series: 'scenecast_certificate_expiry_seconds{job="bad", instance="bad"}', values: "86400x90"}
      - {series: 'scenecast_certificate_expiry_seconds{job="good", instance="good"}', values: "9000000x90"}
      - {series: 'scenecast_last_backup_seconds{job="bad", instance="bad"}', values: "-200000x90"}
      - {series: 'scenecast_last_backup_seconds{job="good", instance="good"}', values: "0x90"}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples: [{labels: '{job="bad"}', value: 11}]
