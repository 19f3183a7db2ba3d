# Prometheus's alert rules for Scenecast. docs/operations/monitoring.md says how to load them.
groups:
  - name: scenecast
    rules:
      - alert: ScenecastDown
        expr: up == 0 and on (job, instance) max_over_time(scenecast_scenes[1h]) >= 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The server does not answer."
          description: "Look at its log, and at whether it was killed for memory."

      - alert: ScenecastUnhealthy
        expr: scenecast_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The server cannot store, or cannot start a render worker."
          description: "Its log gives the cause. If the disk is full, purge the history of a scene or delete one."

      - alert: ScenecastHasNoLease
        expr: scenecast_has_lease == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The server cannot reach its database, and refuses commits."
          description: "Check PostgreSQL, and the network between them."

      - alert: ScenecastLosesLeases
        expr: increase(scenecast_leases_lost_total[30m]) > 2
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: "The server keeps losing its scenes to others."
          description: "It or its database stalls for longer than lease_milliseconds."

      - alert: ScenecastLosesWorkers
        expr: increase(scenecast_workers_lost_total[15m]) > 3
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: "Render workers keep crashing, hanging or running out of memory."
          description: "The log names the scene that each was drawing."

      - alert: ScenecastCommitsAreSlow
        expr: histogram_quantile(0.99, rate(scenecast_stage_seconds_bucket{stage="save"}[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One save in a hundred takes over half a second."
          description: "The disk or the database is overloaded."

      - alert: ScenecastFramesWait
        expr: histogram_quantile(0.9, rate(scenecast_stage_seconds_bucket{stage="queue"}[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One frame in ten waits over a quarter of a second for a worker."
          description: "Add servers or GPUs, or lower max_views."

      - alert: ScenecastNearsALimit
        expr: scenecast_fullest_limit_percent > 90
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over nine tenths of a limit on memory, scenes, views or calls are in use."
          description: "Compare scenecast stats with scenecast info. Raise that limit, or add servers."

      - alert: ScenecastRefusesTokens
        expr: rate(scenecast_refused_tokens_total[5m]) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Many calls come with a wrong or expired token."
          description: "A client is misconfigured, the identity provider has changed, or someone is guessing."

      - alert: ScenecastCertificateExpires
        expr: scenecast_certificate_expiry_seconds - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The certificate expires within a week."
          description: "Replace its files. The server reads them again by itself."

      - alert: ScenecastBackupIsOld
        expr: time() - max by (job) (max_over_time(scenecast_last_backup_seconds[14d])) > 2 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Backups have stopped: the last one is over two days old."
          description: "Look at the job that runs scenecast backup."
