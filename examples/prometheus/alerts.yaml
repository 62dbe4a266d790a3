# Alerts on Ballast's metrics, for `rule_files` in prometheus.yml. Each sidecar's route is judged by itself.

groups:
  - name: ballast
    rules:
      # An open breaker is half-open for a moment every few seconds. Looking back keeps that from ending the alert.
      - alert: BallastBreakerOpen
        expr: max without (state) (max_over_time(ballast_breaker_state{state="open"}[1m])) == 1
        labels: {severity: critical}
        annotations:
          summary: The breaker of {{ $labels.dependency }} is open on {{ $labels.instance }}

      # The window of a quiet route keeps its last calls for minutes, so there must be calls now as well.
      - alert: BallastFailureRateHigh
        expr: |
          ballast_breaker_failure_ratio > 0.3
          and ballast_breaker_window_calls >= 10
          and sum without (reason) (rate(ballast_calls_total[2m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of the calls to {{ $labels.dependency }} fail'

      - alert: BallastBulkheadExhausted
        expr: ballast_bulkhead_free_permits == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The bulkhead of {{ $labels.dependency }} has had no free permit for 5 minutes

      # Retries rise before failures do, because they hide them. The usual budget holds them to 10% of the calls,
      # so those that it refused count too: otherwise this could never fire.
      - alert: BallastRetryShareHigh
        expr: |
          (
            rate(ballast_retries_total[5m])
            + ignoring (cause) rate(ballast_retries_refused_total{cause="budget"}[5m])
          ) / (rate(ballast_attempts_total[5m]) > 0.1) > 0.1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of the attempts on {{ $labels.dependency }} call for a retry'

      # Against the hour before. A sidecar that is younger than 5 minutes is compared with none.
      - alert: BallastFallbackSurge
        expr: |
          rate(ballast_fallbacks_total[5m]) > 0.1
          unless rate(ballast_fallbacks_total[5m]) <= 3 * rate(ballast_fallbacks_total[1h] offset 5m)
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Fallbacks for {{ $labels.dependency }} have surged to {{ $value | humanize }} a second

      - alert: BallastFallbackLingers
        expr: ballast_fallback_active_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: Fallbacks have been answering for {{ $labels.dependency }} for {{ $value | humanizeDuration }}
