# Prometheus rules. They take each job to be one app.
groups:
  - name: streamnb-serving
    rules:
      - alert: StreamnbNotServing
        # The first half remembers an app whose workers are all gone, and so report nothing.
        expr: |
          count by (namespace, job) (last_over_time(streamnb_ready[1d]))
          unless max by (namespace, job) (streamnb_ready) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No worker of {{ $labels.job }} is serving. A worker's last log line says why."
      - alert: StreamnbWorkerNotReady
        expr: streamnb_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /readyz gives its phase."
      - alert: StreamnbWorkerRestarting
        expr: |
          changes(process_start_time_seconds[30m]) > 2
          and on (namespace, job, instance) last_over_time(streamnb_ready[30m])
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. See its last log line, and its memory."
      - alert: StreamnbFallingBehind
        expr: |
          sum by (namespace, job, topic) (streamnb_lag_offsets)
          > sum by (namespace, job, topic) (streamnb_lag_offsets offset 15m) + 1000
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} falls ever further behind {{ $labels.topic }}."
      - alert: StreamnbDeadLetters
        expr: |
          sum by (namespace, job) (rate(streamnb_dead_letters_total[10m]))
          > 0.01 * sum by (namespace, job) (rate(streamnb_records_total[10m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} rejects over 1% of its records. Each dead letter says why."
      - alert: StreamnbSnapshotsFailing
        expr: sum by (namespace, job) (increase(streamnb_snapshot_failures_total[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} cannot store snapshots, so its journal is not pruned."

  - name: streamnb-learning
    rules:
      - alert: StreamnbLabelsStalled
        expr: max by (namespace, job) (streamnb_labels_broken{cause="stalled"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The labels of {{ $labels.job }} have stopped coming. Check what writes them."
      - alert: StreamnbLabelsNotJoining
        expr: max by (namespace, job) (streamnb_labels_broken{cause="unjoined"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The labels of {{ $labels.job }} find no events. Compare their ids."
      - alert: StreamnbLabelsUnread
        expr: max by (namespace, job) (streamnb_labels_broken{cause="unread"}) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is not reading its labels. Check --labels, and the topic."
      - alert: StreamnbLabelsBlocked
        expr: max by (namespace, job, topic) (streamnb_blocked_partitions) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} cannot read on in {{ $labels.topic }}. Its log has the way on."
      - alert: StreamnbDefaultsHeld
        expr: max by (namespace, job) (streamnb_defaults_held) == 1
        for: 6h
        labels: {severity: critical}
        annotations:
          summary: "The labels of {{ $labels.job }} are still broken, so --default-label is held back."
      - alert: StreamnbNothingLearned
        expr: |
          max by (namespace, job) (streamnb_examples) == 0
          and sum by (namespace, job) (rate(streamnb_records_total{result="predicted"}[1h])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} gets events, but has learned no label, so it predicts nothing."
      - alert: StreamnbWaitingTableFull
        expr: min by (namespace, job) (streamnb_sampled_share) < 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} keeps only a sample of its events. Raise --max-waiting."
      - alert: StreamnbFutureTimes
        expr: sum by (namespace, job) (increase(streamnb_future_times_total[10m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} keeps getting records dated in the future. Check their clock."
