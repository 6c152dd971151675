rule_files: [alerts.yaml]
tests:
  - name: failures alert, and refusals do not
    interval: 1m
    input_series:
      - {series: 'nythros_requests_total{route="buy",outcome="ok"}', values: 0+90x20}
      - {series: 'nythros_requests_total{route="buy",outcome="unavailable"}', values: 0+10x20}
      - {series: 'nythros_requests_total{route="sell",outcome="insufficient_items"}', values: 0+100x20}
    alert_rule_test:
      - eval_time: 15m
        alertname: NythrosRequestsFailing
        exp_alerts:
          - exp_labels: {route: buy, severity: critical}
            exp_annotations: {summary: Over 5% of buy fails}
  - name: only our own processes alert, and a stuck outbox alerts once for all copies
    interval: 1m
    input_series:
      - {series: 'up{job="pods",instance="ours"}', values: 1 0x20}
      - {series: 'up{job="pods",instance="other"}', values: 1 0x20}
      - {series: 'nythros_queue_drops_total{job="pods",instance="ours",queue="calls"}', values: 0 stale}
      - {series: 'nythros_outbox_age_seconds{instance="a",outbox="mail"}', values: 0+60x20}
      - {series: 'nythros_outbox_age_seconds{instance="b",outbox="mail"}', values: 0+60x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: NythrosProcessDown
        exp_alerts:
          - exp_labels: {job: pods, instance: ours, severity: warning}
            exp_annotations: {summary: ours does not answer its scrape}
      - eval_time: 10m
        alertname: NythrosOutboxStuck
        exp_alerts:
          - exp_labels: {outbox: mail, severity: critical}
            exp_annotations: {summary: mail is not being delivered}
  - name: a stuck job alerts once for all copies, until it is resolved
    interval: 1m
    input_series:
      - {series: 'nythros_jobs_needing_attention{instance="a"}', values: 0 1 0}
      - {series: 'nythros_jobs_needing_attention{instance="b"}', values: 0 1 0}
    alert_rule_test:
      - eval_time: 1m
        alertname: NythrosJobNeedsAttention
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Jobs whose stuck items wait for an operator: 1"}
      - eval_time: 2m
        alertname: NythrosJobNeedsAttention
        exp_alerts: []
