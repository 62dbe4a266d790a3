# promtool test rules alerts_test.yaml

rule_files: [alerts.yaml]
evaluation_interval: 15s

tests:
  - name: an open breaker alerts at once, and until a minute after it last was open
    interval: 15s
    input_series:
      - {series: 'ballast_breaker_state{instance="a", dependency="stock", state="open"}', values: 0x3 1 1 0 1 0x8}
      - {series: 'ballast_breaker_state{instance="a", dependency="stock", state="closed"}', values: 1x3 0 0 0 0 1x8}
    alert_rule_test:
      - {alertname: BallastBreakerOpen, eval_time: 45s}
      - alertname: BallastBreakerOpen
        eval_time: 60s
        exp_alerts: &open
          - exp_labels: {severity: critical, instance: a, dependency: stock}
            exp_annotations: {summary: The breaker of stock is open on a}
      - {alertname: BallastBreakerOpen, eval_time: 90s, exp_alerts: *open}
      - {alertname: BallastBreakerOpen, eval_time: 3m}

  - name: failures alert above 30%, but not on few calls or old ones
    interval: 15s
    input_series:
      - {series: 'ballast_breaker_failure_ratio{dependency="stock"}', values: 0.31x20}
      - {series: 'ballast_breaker_window_calls{dependency="stock"}', values: 100x20}
      - {series: 'ballast_calls_total{dependency="stock", reason="failed"}', values: 0+50x20}
      - {series: 'ballast_breaker_failure_ratio{dependency="borderline"}', values: 0.3x20}
      - {series: 'ballast_breaker_window_calls{dependency="borderline"}', values: 100x20}
      - {series: 'ballast_calls_total{dependency="borderline", reason="failed"}', values: 0+50x20}
      - {series: 'ballast_breaker_failure_ratio{dependency="rare"}', values: 0.5x20}
      - {series: 'ballast_breaker_window_calls{dependency="rare"}', values: 2x20}
      - {series: 'ballast_calls_total{dependency="rare", reason="failed"}', values: 0+1x20}
      - {series: 'ballast_breaker_failure_ratio{dependency="idle"}', values: 0.4x20}
      - {series: 'ballast_breaker_window_calls{dependency="idle"}', values: 20x20}
      - {series: 'ballast_calls_total{dependency="idle", reason="failed"}', values: 8x20}
    alert_rule_test:
      - {alertname: BallastFailureRateHigh, eval_time: 45s}
      - alertname: BallastFailureRateHigh
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, dependency: stock}
            exp_annotations: {summary: 31% of the calls to stock fail}

  - name: a bulkhead alerts only if it stays full
    interval: 1m
    input_series:
      - {series: 'ballast_bulkhead_free_permits{dependency="stock"}', values: 0x8}
      - {series: 'ballast_bulkhead_free_permits{dependency="bursty"}', values: 0 0 0 4 0 0 0 0 0}
    alert_rule_test:
      - {alertname: BallastBulkheadExhausted, eval_time: 4m}
      - alertname: BallastBulkheadExhausted
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, dependency: stock}
            exp_annotations: {summary: The bulkhead of stock has had no free permit for 5 minutes}

  - name: retries alert above 10%, even when the budget holds them below that
    interval: 1m
    input_series:
      - {series: 'ballast_attempts_total{dependency="stock"}', values: 0+1000x10}
      - {series: 'ballast_retries_total{dependency="stock"}', values: 0+90x10}
      - {series: 'ballast_retries_refused_total{dependency="stock", cause="budget"}', values: 0+110x10}
      - {series: 'ballast_attempts_total{dependency="calm"}', values: 0+1000x10}
      - {series: 'ballast_retries_total{dependency="calm"}', values: 0+90x10}
      - {series: 'ballast_retries_refused_total{dependency="calm", cause="budget"}', values: 0x10}
      - {series: 'ballast_retries_refused_total{dependency="calm", cause="unsafe"}', values: 0+110x10}
      - {series: 'ballast_attempts_total{dependency="rare"}', values: 0+2x10}
      - {series: 'ballast_retries_total{dependency="rare"}', values: 0+1x10}
      - {series: 'ballast_retries_refused_total{dependency="rare", cause="budget"}', values: 0x10}
    alert_rule_test:
      - alertname: BallastRetryShareHigh
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, dependency: stock}
            exp_annotations: {summary: 20% of the attempts on stock call for a retry}

  - name: fallbacks alert when they surge, and not when they are steady
    interval: 1m
    input_series:
      - {series: 'ballast_fallbacks_total{dependency="stock"}', values: 0x70 600+600x10}
      - {series: 'ballast_fallbacks_total{dependency="steady"}', values: 0+600x81}
      - {series: 'ballast_fallbacks_total{dependency="trickle"}', values: 0x70 1+1x10}
    alert_rule_test:
      - {alertname: BallastFallbackSurge, eval_time: 70m}
      - alertname: BallastFallbackSurge
        eval_time: 76m
        exp_alerts:
          - exp_labels: {severity: warning, dependency: stock}
            exp_annotations: {summary: Fallbacks for stock have surged to 10 a second}

  - name: fallbacks alert when they have answered for ten minutes
    interval: 1m
    input_series:
      - {series: 'ballast_fallback_active_seconds{dependency="stock"}', values: 0+60x12}
    alert_rule_test:
      - {alertname: BallastFallbackLingers, eval_time: 10m}
      - alertname: BallastFallbackLingers
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, dependency: stock}
            exp_annotations: {summary: Fallbacks have been answering for stock for 11m 0s}
