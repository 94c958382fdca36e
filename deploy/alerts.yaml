# Prometheus rules for xpuview. docs/monitoring.md says what to do about each.
# Each keeps the label `cluster`, if the targets have one, and fires once for all replicas.
groups:
  - name: xpuview-cards
    rules:
      - alert: XpuviewCardFault
        expr: max by (cluster, node, level) (xpuview_node_faults_open{level=~"critical|fatal"}) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} has a {{ $labels.level }} fault"
          description: "`xpuview faults {{ $labels.node }} --open -o wide` has the card, its jobs and advice."
      - alert: XpuviewCardFault
        expr: max by (cluster, node, level) (xpuview_node_faults_open{level="warning"}) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} has a {{ $labels.level }} fault"
          description: "`xpuview faults {{ $labels.node }} --open -o wide` has the card, its jobs and advice."
      - alert: XpuviewCardUnhealthy
        expr: max by (cluster, node) (xpuview_node_cards_unhealthy) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} of the cards of {{ $labels.node }} cannot be used"
          description: "See `xpuview cards {{ $labels.node }}`, and the log of the device plugin there."
      - alert: XpuviewCardMissing
        expr: max by (cluster, node) (xpuview_node_cards_missing) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} has lost {{ $value }} of its cards"
          description: "`xpuview inventory {{ $labels.node }}` says which. `xpuview retire` gives them up."

  - name: xpuview-work
    rules:
      # Idle at every scrape of some replica, and not only at those that the rule happens to see.
      # A holder whose usage is unknown has no series, so that starts the wait again.
      - alert: XpuviewLongIdleHolder
        expr: |
          group by (cluster, namespace, workload, holder, node) (
            sum by (cluster, job, instance, namespace, workload, holder, node) (
              count_over_time(xpuview_holder_idle[5m])
            )
            >= on (cluster, job, instance) group_left ()
            sum by (cluster, job, instance) (count_over_time(xpuview_stale[5m]))
            unless on (cluster, job, instance) max_over_time(xpuview_stale[5m]) == 1
          )
        for: 4h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.holder }} has held idle cards for hours"
          description: "`xpuview idle -n {{ $labels.namespace }} --for 4h` says what that wastes."
      - alert: XpuviewLongWait
        expr: |
          time() - min by (cluster, namespace, workload, state) (
            xpuview_workload_waiting_since_timestamp_seconds{state="pending"}
            unless on (cluster, job, instance) xpuview_stale == 1
          ) > 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.workload }} in {{ $labels.namespace }} has been {{ $labels.state }} for {{ $value | humanizeDuration }}"
          description: "`xpuview why` gives the cause, and `xpuview fit` the jobs that are in its way."
      - alert: XpuviewLongWait
        expr: |
          time() - min by (cluster, namespace, workload, state) (
            xpuview_workload_waiting_since_timestamp_seconds{state="queued"}
            unless on (cluster, job, instance) xpuview_stale == 1
          ) > 12 * 3600
        for: 5m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.workload }} in {{ $labels.namespace }} has been {{ $labels.state }} for {{ $value | humanizeDuration }}"
          description: "`xpuview why` gives the cause, and `xpuview fit` the jobs that are in its way."

  - name: xpuview-sources
    rules:
      # A Prometheus is on no node, so that label of its series would be the replica's own.
      - alert: XpuviewExporterSilent
        expr: |
          group by (cluster, kind, name, node) (
            xpuview_source_trouble{kind="exporter", state=~"failed|stale|forbidden"}
          )
          or
          group by (cluster, kind, name) (
            xpuview_source_trouble{kind="prometheus", state=~"failed|stale|forbidden"}
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.name }} gives no readings"
          description: "Usage is unknown meanwhile. `xpuview sources` has the error and the next step."
      # An exporter whose pod is gone is no target any more, so nothing says that it has failed.
      - alert: XpuviewReadingsLost
        expr: |
          max by (cluster, node) (xpuview_node_cards_measured) == 0
          and on (cluster, node) max_over_time(xpuview_node_cards_measured[1d:10m]) > 0
          unless on (cluster, node)
            xpuview_source_trouble{kind=~"exporter|agent", state=~"failed|stale|forbidden"}
          unless on (cluster)
            xpuview_source_trouble{kind="prometheus", state=~"failed|stale|forbidden"}
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} had readings, and now has none"
          description: "See that its exporter or agent runs. `xpuview sources` has the next step."
      # A server that has restarted knows only the agents that have reported since, hence the past.
      - alert: XpuviewAgentSilent
        expr: |
          group by (cluster, node) (xpuview_source_trouble{kind="agent", state=~"failed|stale"})
          or (
            group by (cluster, node) (max_over_time(xpuview_source_up{kind="agent"}[1d:10m]))
            and on (cluster, node) xpuview_node_cards_missing
            unless on (cluster, node) xpuview_source_up{kind="agent"}
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The agent of {{ $labels.node }} is silent"
          description: "New faults there may go unseen. See that its pod runs, and what its log says."

  - name: xpuview-server
    rules:
      - alert: XpuviewServerDown
        expr: |
          (
            group by (cluster) (max_over_time(xpuview_ready[1d]) or up{job=~".*xpuview.*"})
            unless on (cluster) xpuview_ready == 1
          )
          or (absent_over_time(xpuview_ready[1d]) unless on () up{job=~".*xpuview.*"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of the xpuview server is ready and scraped
          description: "No other alert of xpuview can fire. See Prometheus's Targets page, and the server's log."
      - alert: XpuviewServerStale
        expr: max by (cluster) (xpuview_stale) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The xpuview server has lost a watch, and gives old figures
          description: "`xpuview sources` names the list. See the API server, and the server's rights."
      - alert: XpuviewLedgerDown
        expr: min by (cluster) (xpuview_ledger_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The xpuview server cannot write its ledger
          description: "Unless another replica leads, jobs are not being recorded. Its log has the error: see the disk or the database."
      - alert: XpuviewWebhooksBackingUp
        expr: max by (cluster) (xpuview_webhooks_oldest_age_seconds) > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A webhook has waited for {{ $value | humanizeDuration }}"
          description: "It is given up after a day. The server's log names the receiver and its error."
      - alert: XpuviewWebhooksGivenUp
        expr: sum by (cluster) (increase(xpuview_webhooks_given_up_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: Webhooks were given up within the last hour
          description: "The server's log names them. `xpuview jobs` has what they would have told."
      - alert: XpuviewLabelsOverwritten
        expr: |
          group by (cluster) (
            xpuview_workload_cards_measured{exported_namespace!=""}
            or xpuview_node_cards_missing{exported_node!=""}
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scrape of xpuview replaces its labels `namespace` or `node`
          description: "Alerts name the wrong ones, and panels are empty. Set `honor_labels: true` on that scrape."
