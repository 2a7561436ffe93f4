# promtool test rules docker/alerts.test.yaml
# Each test lists all that fires, so an alert that should be silent fails it too.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy app, through a short restart and one dead letter
    interval: 1m
    input_series:
      - {series: 'streamnb_ready{job="a",instance="0"}', values: 1x20 0x3 1x100}
      - {series: 'process_start_time_seconds{job="a",instance="0"}', values: 1x20 2x100}
      - {series: 'process_start_time_seconds{job="other",instance="9"}', values: 1+1x120}
      - {series: 'streamnb_lag_offsets{job="a",topic="in"}', values: 0x20 90000-900x100}
      - {series: 'streamnb_records_total{job="a",result="predicted"}', values: 0+100x120}
      - {series: 'streamnb_dead_letters_total{job="a"}', values: 0x20 1x100}
      - {series: 'streamnb_snapshot_failures_total{job="a"}', values: 0x20 1x100}
      - {series: 'streamnb_future_times_total{job="a"}', values: 0x20 5x100}
      - {series: 'streamnb_labels_broken{job="a",cause="unread"}', values: 0x20 1x10 0x90}
      - {series: 'streamnb_labels_broken{job="a",cause="stalled"}', values: 0x120}
      - {series: 'streamnb_labels_broken{job="a",cause="unjoined"}', values: 0x120}
      - {series: 'streamnb_defaults_held{job="a"}', values: 0x20 1x10 0x90}
      - {series: 'streamnb_examples{job="a"}', values: 0x20 1+1x100}
      - {series: 'streamnb_sampled_share{job="a"}', values: 1x120}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[2h])
        eval_time: 2h
        exp_samples: []

  - name: workers that are stuck, gone or restarting
    interval: 1m
    input_series:
      - {series: 'streamnb_ready{job="stuck",instance="0"}', values: 1x5 0x60}
      - {series: 'streamnb_ready{job="half",instance="0"}', values: 1x5 0x60}
      - {series: 'streamnb_ready{job="half",instance="1"}', values: 1x65}
      - {series: 'streamnb_ready{job="gone",instance="0"}', values: 1x5 stale}
      - {series: 'streamnb_ready{job="looping",instance="0"}', values: 1x65}
      - {series: 'process_start_time_seconds{job="looping",instance="0"}', values: 1x9 2x9 3x9 4x9}
    promql_expr_test:
      - expr: &firing count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="StreamnbNotServing",job="stuck"}', value: 1}
          - {labels: '{alertname="StreamnbNotServing",job="gone"}', value: 1}
          - {labels: '{alertname="StreamnbWorkerNotReady",job="stuck"}', value: 1}
          - {labels: '{alertname="StreamnbWorkerNotReady",job="half"}', value: 1}
          - {labels: '{alertname="StreamnbWorkerRestarting",job="looping"}', value: 1}

  - name: input that is too much, or bad
    interval: 1m
    input_series:
      - {series: 'streamnb_lag_offsets{job="a",topic="in",partition="0"}', values: 0+50x70}
      - {series: 'streamnb_lag_offsets{job="a",topic="in",partition="1"}', values: 0+50x70}
      - {series: 'streamnb_records_total{job="a",result="predicted"}', values: 0+98x70}
      - {series: 'streamnb_records_total{job="a",result="rejected"}', values: 0+2x70}
      - {series: 'streamnb_dead_letters_total{job="a"}', values: 0+2x70}
      - {series: 'streamnb_snapshot_failures_total{job="a"}', values: 0+1x70}
      - {series: 'streamnb_future_times_total{job="a"}', values: 0+1x70}
      - {series: 'streamnb_sampled_share{job="a"}', values: 0.5x70}
      - {series: 'streamnb_examples{job="a"}', values: 0x70}
    promql_expr_test:
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="StreamnbFallingBehind",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbDeadLetters",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbSnapshotsFailing",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbFutureTimes",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbWaitingTableFull",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbNothingLearned",job="a"}', value: 1}

  - name: labels that stall, do not join or are not read, once for each app
    interval: 1m
    input_series:
      - {series: 'streamnb_labels_broken{job="a",instance="0",cause="stalled"}', values: 1x400}
      - {series: 'streamnb_labels_broken{job="a",instance="1",cause="stalled"}', values: 1x400}
      - {series: 'streamnb_labels_broken{job="b",cause="unjoined"}', values: 1x400}
      - {series: 'streamnb_labels_broken{job="c",cause="unread"}', values: 1x400}
      - {series: 'streamnb_blocked_partitions{job="c",topic="late",partition="3"}', values: 1x400}
      - {series: 'streamnb_defaults_held{job="a"}', values: 1x400}
    promql_expr_test:
      - expr: *firing
        eval_time: 370m
        exp_samples:
          - {labels: '{alertname="StreamnbLabelsStalled",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbDefaultsHeld",job="a"}', value: 1}
          - {labels: '{alertname="StreamnbLabelsNotJoining",job="b"}', value: 1}
          - {labels: '{alertname="StreamnbLabelsUnread",job="c"}', value: 1}
          - {labels: '{alertname="StreamnbLabelsBlocked",job="c"}', value: 1}
    alert_rule_test:
      - alertname: StreamnbLabelsBlocked
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: c, topic: late}
            exp_annotations: {summary: c cannot read on in late. Its log has the way on.}
