# Each series is healthy for half an hour, and then is not.
rule_files: [prometheus-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{instance="a",job="pitledger"}
        values: 1x30 0x30
    alert_rule_test:
      - {alertname: PitledgerDown, eval_time: 31m}
      - alertname: PitledgerDown
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "The server cannot be scraped."}
  - interval: 1m
    input_series:
      - series: pitledger_store_up{instance="a",job="pitledger"}
        values: 1x30 0x30
    alert_rule_test:
      - {alertname: PitledgerStoreDown, eval_time: 31m}
      - alertname: PitledgerStoreDown
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "The log cannot be read or appended to."}
  - interval: 1m
    input_series:
      - series: pitledger_signer_stopped{instance="a",job="pitledger"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerSignerStopped, eval_time: 30m}
      - alertname: PitledgerSignerStopped
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "The signer refuses to sign."}
  - interval: 1m
    input_series:
      - series: pitledger_verification_failed{instance="a",job="pitledger"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerVerificationFailed, eval_time: 30m}
      - alertname: PitledgerVerificationFailed
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "The last daily verification failed."}
  - interval: 1m
    input_series:
      - series: pitledger_verification_age_seconds{instance="a",job="pitledger"}
        values: 172800x30 172801x30
    alert_rule_test:
      - {alertname: PitledgerVerificationOverdue, eval_time: 30m}
      - alertname: PitledgerVerificationOverdue
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "The log has not been verified for 2 days."}
  - interval: 1m
    input_series:
      - series: pitledger_clock_steps{instance="a",job="pitledger"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerClockStepped, eval_time: 30m}
      - alertname: PitledgerClockStepped
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "A server's clock has stepped."}
  - interval: 1m
    input_series:
      - series: pitledger_wallet_up{instance="a",job="pitledger",wallet="site"}
        values: 1x30 0x30
    alert_rule_test:
      - {alertname: PitledgerWalletDown, eval_time: 31m}
      - alertname: PitledgerWalletDown
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical, wallet: site}
            exp_annotations: {summary: "A wallet does not answer."}
  - interval: 1m
    input_series:
      - series: pitledger_wallet_lag_seconds{instance="a",job="pitledger",wallet="site"}
        values: 60x30 61x30
    alert_rule_test:
      - {alertname: PitledgerWalletLag, eval_time: 30m}
      - alertname: PitledgerWalletLag
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical, wallet: site}
            exp_annotations: {summary: "A transfer has waited over a minute for its wallet."}
  - interval: 1m
    input_series:
      - series: pitledger_wallet_transfers_stuck{instance="a",job="pitledger",wallet="site"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerWalletTransfersStuck, eval_time: 30m}
      - alertname: PitledgerWalletTransfersStuck
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical, wallet: site}
            exp_annotations: {summary: "Transfers wait for an admin."}
  - interval: 1m
    input_series:
      - series: pitledger_webhook_lag_seconds{instance="a",job="pitledger",webhook="warehouse"}
        values: 60x30 61x30
    alert_rule_test:
      - {alertname: PitledgerWebhookLag, eval_time: 31m}
      - alertname: PitledgerWebhookLag
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning, webhook: warehouse}
            exp_annotations: {summary: "A webhook is behind with its notices."}
  - interval: 1m
    input_series:
      - series: pitledger_webhook_disabled{instance="a",job="pitledger",webhook="warehouse"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerWebhookDisabled, eval_time: 30m}
      - alertname: PitledgerWebhookDisabled
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning, webhook: warehouse}
            exp_annotations: {summary: "A webhook answered 410, and waits for an admin."}
  - interval: 1m
    input_series:
      - series: pitledger_witness_lag_seconds{instance="a",job="pitledger",witness="regulator"}
        values: 60x30 61x30
    alert_rule_test:
      - {alertname: PitledgerWitnessLag, eval_time: 31m}
      - alertname: PitledgerWitnessLag
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning, witness: regulator}
            exp_annotations: {summary: "A witness is behind the log."}
  - interval: 1m
    input_series:
      - series: pitledger_witness_conflict{instance="a",job="pitledger",witness="regulator"}
        values: 0x30 1x30
    alert_rule_test:
      - {alertname: PitledgerWitnessConflict, eval_time: 30m}
      - alertname: PitledgerWitnessConflict
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical, witness: regulator}
            exp_annotations: {summary: "A witness has seen a log that this one does not extend."}
  - interval: 1m
    input_series:
      - series: pitledger_alerts{instance="a",job="pitledger",kind="debt",severity="warning"}
        values: 0x30 1x30
      - series: pitledger_alerts{instance="a",job="pitledger",kind="void",severity="notice"}
        values: 1x30 1x30
    alert_rule_test:
      - {alertname: PitledgerBusinessAlert, eval_time: 30m}
      - alertname: PitledgerBusinessAlert
        eval_time: 50m
        exp_alerts:
          - exp_labels: {job: pitledger, severity: warning, kind: debt}
            exp_annotations: {summary: "An alert stands. GET /v1/alerts has the details."}
  - interval: 1m
    input_series:
      - series: pitledger_restores{instance="a",job="pitledger"}
        values: 1x30 2x30
    alert_rule_test:
      - {alertname: PitledgerLogRestored, eval_time: 30m}
      - alertname: PitledgerLogRestored
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "The log was restored."}
  - interval: 1m
    input_series:
      - series: pitledger_signer_lag_seconds{instance="a",job="pitledger"}
        values: 60x30 61x30
    alert_rule_test:
      - {alertname: PitledgerSignerLag, eval_time: 30m}
      - alertname: PitledgerSignerLag
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "Events have been unsigned for over a minute."}
  - interval: 1m
    input_series:
      - series: pitledger_projector_lag_seconds{instance="a",job="pitledger"}
        values: 10x30 11x30
    alert_rule_test:
      - {alertname: PitledgerProjectorLag, eval_time: 31m}
      - alertname: PitledgerProjectorLag
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "The projections are behind the log."}
  - interval: 1m
    input_series:
      - series: pitledger_request_seconds_count{instance="a",job="pitledger",status="500"}
        values: 0x30 0+1x30
    alert_rule_test:
      - {alertname: PitledgerInternalErrors, eval_time: 30m}
      - alertname: PitledgerInternalErrors
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "A request was answered with a 500."}
  - interval: 1m
    input_series:
      - series: pitledger_request_seconds_count{instance="a",job="pitledger",status="503"}
        values: 0+1x30 31+20x30
      - series: pitledger_request_seconds_count{instance="a",job="pitledger",status="200"}
        values: 0+1000x61
    alert_rule_test:
      - {alertname: PitledgerUnavailable, eval_time: 30m}
      - alertname: PitledgerUnavailable
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: critical}
            exp_annotations: {summary: "Over 1% of requests are answered with a 503."}
  - interval: 1m
    input_series:
      - series: pitledger_commit_seconds_bucket{instance="a",job="pitledger",le="0.25"}
        values: 0+100x30 3050+50x30
      - series: pitledger_commit_seconds_bucket{instance="a",job="pitledger",le="0.5"}
        values: 0+100x61
      - series: pitledger_commit_seconds_bucket{instance="a",job="pitledger",le="+Inf"}
        values: 0+100x61
    alert_rule_test:
      - {alertname: PitledgerSlowCommits, eval_time: 31m}
      - alertname: PitledgerSlowCommits
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "Commits are slow. Check the disk and the standby."}
  - interval: 1m
    input_series:
      - series: pitledger_queue_depth{instance="a",job="pitledger",queue="reads"}
        values: 512x30 513x30
      - series: pitledger_queue_depth{instance="a",job="pitledger",queue="commands"}
        values: 2048x30 2048x30
    alert_rule_test:
      - {alertname: PitledgerQueueFilling, eval_time: 30m}
      - alertname: PitledgerQueueFilling
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning, queue: reads}
            exp_annotations: {summary: "A queue has passed half of its limit."}
  - interval: 1m
    input_series:
      - series: pitledger_connections_turned_away_total{instance="a",job="pitledger"}
        values: 0x30 0+5x30
    alert_rule_test:
      - {alertname: PitledgerConnectionsTurnedAway, eval_time: 31m}
      - alertname: PitledgerConnectionsTurnedAway
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "Connections keep being refused or cut off."}
  - interval: 1m
    input_series:
      - series: pitledger_cases_lag_seconds{instance="a",job="pitledger"}
        values: 604800x30 604801x30
    alert_rule_test:
      - {alertname: PitledgerCaseWaiting, eval_time: 30m}
      - alertname: PitledgerCaseWaiting
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "A compliance case has been open for over 7 days."}
  - interval: 1m
    input_series:
      - series: pitledger_approvals_lag_seconds{instance="a",job="pitledger"}
        values: 86400x30 86401x30
    alert_rule_test:
      - {alertname: PitledgerApprovalWaiting, eval_time: 30m}
      - alertname: PitledgerApprovalWaiting
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: a, job: pitledger, severity: warning}
            exp_annotations: {summary: "A request has waited over a day for a second person."}
