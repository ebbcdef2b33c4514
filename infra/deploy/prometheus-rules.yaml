# Alerting rules for Prometheus. docs/operate/monitoring.md explains the metrics.
groups:
  - name: pitledger
    rules:
      - alert: PitledgerDown
        expr: up{job="pitledger"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The server cannot be scraped."}
      - alert: PitledgerStoreDown
        expr: pitledger_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The log cannot be read or appended to."}
      - alert: PitledgerSignerStopped
        expr: pitledger_signer_stopped == 1
        labels: {severity: critical}
        annotations: {summary: "The signer refuses to sign."}
      - alert: PitledgerVerificationFailed
        expr: pitledger_verification_failed == 1
        labels: {severity: critical}
        annotations: {summary: "The last daily verification failed."}
      - alert: PitledgerVerificationOverdue
        expr: pitledger_verification_age_seconds > 2 * 86400
        labels: {severity: warning}
        annotations: {summary: "The log has not been verified for 2 days."}
      - alert: PitledgerClockStepped
        expr: pitledger_clock_steps > 0
        labels: {severity: critical}
        annotations: {summary: "A server's clock has stepped."}
      - alert: PitledgerWalletDown
        expr: pitledger_wallet_up == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A wallet does not answer."}
      - alert: PitledgerWalletLag
        expr: pitledger_wallet_lag_seconds > 60
        labels: {severity: critical}
        annotations: {summary: "A transfer has waited over a minute for its wallet."}
      - alert: PitledgerWalletTransfersStuck
        expr: pitledger_wallet_transfers_stuck > 0
        labels: {severity: critical}
        annotations: {summary: "Transfers wait for an admin."}
      - alert: PitledgerWebhookLag
        expr: pitledger_webhook_lag_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A webhook is behind with its notices."}
      - alert: PitledgerWebhookDisabled
        expr: pitledger_webhook_disabled == 1
        labels: {severity: warning}
        annotations: {summary: "A webhook answered 410, and waits for an admin."}
      - alert: PitledgerWitnessLag
        expr: pitledger_witness_lag_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A witness is behind the log."}
      - alert: PitledgerWitnessConflict
        expr: pitledger_witness_conflict == 1
        labels: {severity: critical}
        annotations: {summary: "A witness has seen a log that this one does not extend."}
      - alert: PitledgerBusinessAlert
        expr: max without (instance) (pitledger_alerts{severity=~"critical|warning"}) > 0
        annotations: {summary: "An alert stands. GET /v1/alerts has the details."}
      - alert: PitledgerLogRestored
        expr: delta(pitledger_restores[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "The log was restored."}
      - alert: PitledgerSignerLag
        expr: pitledger_signer_lag_seconds > 60
        labels: {severity: warning}
        annotations: {summary: "Events have been unsigned for over a minute."}
      - alert: PitledgerProjectorLag
        expr: pitledger_projector_lag_seconds > 10
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The projections are behind the log."}
      - alert: PitledgerInternalErrors
        expr: >-
          sum by (job, instance) (increase(pitledger_request_seconds_count{status="500"}[5m])) > 0
        labels: {severity: warning}
        annotations: {summary: "A request was answered with a 500."}
      - alert: PitledgerUnavailable
        expr: >-
          sum by (job, instance) (rate(pitledger_request_seconds_count{status="503"}[5m]))
          / sum by (job, instance) (rate(pitledger_request_seconds_count[5m])) > 0.01
        labels: {severity: critical}
        annotations: {summary: "Over 1% of requests are answered with a 503."}
      - alert: PitledgerSlowCommits
        expr: histogram_quantile(0.99, rate(pitledger_commit_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Commits are slow. Check the disk and the standby."}
      - alert: PitledgerQueueFilling
        expr: >-
          pitledger_queue_depth{queue="commands"} > 2048 or pitledger_queue_depth{queue="reads"} > 512
        labels: {severity: warning}
        annotations: {summary: "A queue has passed half of its limit."}
      - alert: PitledgerConnectionsTurnedAway
        expr: rate(pitledger_connections_turned_away_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Connections keep being refused or cut off."}
      - alert: PitledgerCaseWaiting
        expr: pitledger_cases_lag_seconds > 604800
        labels: {severity: warning}
        annotations: {summary: "A compliance case has been open for over 7 days."}
      - alert: PitledgerApprovalWaiting
        expr: pitledger_approvals_lag_seconds > 86400
        labels: {severity: warning}
        annotations: {summary: "A request has waited over a day for a second person."}
