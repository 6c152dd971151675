# Prometheus alert rules. docs/operations.md says what to do about each.
groups:
  - name: nythros
    rules:
      - alert: NythrosProcessDown
        expr: up == 0 and on (job, instance) last_over_time(nythros_queue_drops_total{queue="calls"}[1h])
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer its scrape"
      - alert: NythrosRequestsFailing
        expr: >
          sum by (route) (rate(nythros_requests_total{outcome=~"unavailable|outcome_unknown|internal"}[5m]))
          / sum by (route) (rate(nythros_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of {{ $labels.route }} fails"
      - alert: NythrosRequestsSlow
        expr: >
          histogram_quantile(0.99, sum by (le, route)
          (rate(nythros_request_duration_seconds_bucket{protocol="websocket", route!="auth"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.route }} takes over 250 ms at p99"
      - alert: NythrosOutboxStuck
        expr: max by (outbox) (nythros_outbox_age_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.outbox }} is not being delivered"
      - alert: NythrosOutboxParked
        expr: max by (outbox) (nythros_outbox_parked) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.outbox }} has entries that wait for an operator"
      - alert: NythrosJobNeedsAttention
        expr: max(nythros_jobs_needing_attention) > 0
        labels: {severity: warning}
        annotations:
          summary: "Jobs whose stuck items wait for an operator: {{ $value }}"
      - alert: NythrosQueueDrops
        expr: sum by (queue) (rate(nythros_queue_drops_total[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.queue }} queue is turning work away"
      - alert: NythrosLinksBreaking
        expr: sum by (instance, to) (increase(nythros_link_breaks_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing its stream to {{ $labels.to }}"
      - alert: NythrosTickLate
        expr: histogram_quantile(0.99, sum by (le, instance) (rate(nythros_tick_duration_seconds_bucket[5m]))) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} misses its 50 ms tick"
