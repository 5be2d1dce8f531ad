# Example Prometheus rules. They expect /metrics to be scraped as the job "nightbrief".
groups:
  - name: nightbrief
    rules:
      - alert: NightbriefDown
        expr: up{job="nightbrief"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The web process or its database does not answer.

      - alert: NightbriefWorkersSilent
        expr: nightbrief_worker_heartbeat_age_seconds > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers, so no job starts or ends. Run `nightbrief doctor`.

      - alert: NightbriefEngineSilent
        expr: nightbrief_engine_jobs_stranded > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No process takes up the engine's jobs. Look in the workers' log for why it ends.

      - alert: NightbriefScopeViolation
        expr: increase(nightbrief_grant_scope_violations_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: An agent was refused something outside its grant. See Needs attention in admin.

      - alert: NightbriefPollsLate
        expr: nightbrief_poll_lag_seconds > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Polls are falling behind. Run `nightbrief jobs`, and consider another cluster.

      - alert: NightbriefJobsFailing
        expr: |
          increase(nightbrief_research_jobs_failed_total[1h]) >= 3
          and
          increase(nightbrief_research_jobs_failed_total[1h])
            > increase(nightbrief_research_jobs_completed_total[1h])
        labels: {severity: warning}
        annotations:
          summary: "Most jobs at {{ $labels.provider }} end without a report."

      - alert: NightbriefProviderPaused
        expr: nightbrief_provider_paused == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }} is paused and takes no new jobs."

      - alert: NightbriefJobsNeedAttention
        expr: nightbrief_jobs_needing_attention > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A job may have been billed without a report. See Needs attention in admin.

      - alert: NightbriefCapNear
        expr: nightbrief_spend_cap_used_ratio >= 0.8
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.cap }} spending cap is {{ $value | humanizePercentage }} used."

      - alert: NightbriefRunsSkipped
        expr: increase(nightbrief_research_jobs_pending_skips_total[6h]) >= 3
        labels: {severity: info}
        annotations:
          summary: Scheduled runs come due before the ones before them have ended.
