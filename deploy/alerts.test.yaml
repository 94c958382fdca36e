# promtool test rules deploy/alerts.test.yaml
# Instances a and b are replicas of one server. A sample stands for a minute, unless a test says.
rule_files: [alerts.yaml]
tests:
  - name: a fault fires once for each cluster and level, until it is over
    interval: 1m
    input_series:
      - {series: 'xpuview_node_faults_open{cluster="east",instance="a",node="n1",level="fatal"}', values: 1x4 stale}
      - {series: 'xpuview_node_faults_open{cluster="east",instance="b",node="n1",level="fatal"}', values: 1x4 stale}
      - {series: 'xpuview_node_faults_open{cluster="west",instance="c",node="n1",level="warning"}', values: 2x4 stale}
      - {series: 'xpuview_node_faults_open{cluster="west",instance="c",node="n2",level="notice"}', values: 1x9}
      - {series: 'xpuview_node_faults_open{cluster="west",instance="c",node="n2",level="application"}', values: 1x9}
    alert_rule_test:
      - alertname: XpuviewCardFault
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east, node: n1, level: fatal}
            exp_annotations:
              summary: n1 has a fatal fault
              description: &faults "`xpuview faults n1 --open -o wide` has the card, its jobs and advice."
          - exp_labels: {severity: warning, cluster: west, node: n1, level: warning}
            exp_annotations: {summary: n1 has a warning fault, description: *faults}
      - {alertname: XpuviewCardFault, eval_time: 6m, exp_alerts: []}

  - name: missing and unhealthy cards fire, but not over a reboot
    interval: 1m
    input_series:
      - {series: 'xpuview_node_cards_missing{instance="a",node="n1"}', values: 2x20}
      - {series: 'xpuview_node_cards_missing{instance="b",node="n1"}', values: 2x20}
      - {series: 'xpuview_node_cards_missing{instance="a",node="rebooted"}', values: 8x10 0x9}
      - {series: 'xpuview_node_cards_unhealthy{instance="a",node="n2"}', values: 1x20}
      - {series: 'xpuview_node_cards_unhealthy{instance="b",node="n2"}', values: 1x20}
      - {series: 'xpuview_node_cards_unhealthy{instance="a",node="rebooted"}', values: 8x10 0x9}
    alert_rule_test:
      - {alertname: XpuviewCardMissing, eval_time: 10m, exp_alerts: []}
      - {alertname: XpuviewCardUnhealthy, eval_time: 10m, exp_alerts: []}
      - alertname: XpuviewCardMissing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations:
              summary: n1 has lost 2 of its cards
              description: "`xpuview inventory n1` says which. `xpuview retire` gives them up."
      - alertname: XpuviewCardUnhealthy
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, node: n2}
            exp_annotations:
              summary: 1 of the cards of n2 cannot be used
              description: See `xpuview cards n2`, and the log of the device plugin there.

  - name: only a holder that was idle at every scrape is idle for long, also across a new replica
    interval: 30s
    input_series:
      # b replaces a after two hours, and has no readings at its first scrape.
      - {series: 'xpuview_stale{instance="a"}', values: 0x240 stale}
      - {series: 'xpuview_stale{instance="b"}', values: _x238 0x260}
      - {series: 'xpuview_holder_idle{instance="a",namespace="ml",workload="Job/x",holder="idle",node="n1"}', values: 1x240 stale}
      - {series: 'xpuview_holder_idle{instance="b",namespace="ml",workload="Job/x",holder="idle",node="n1"}', values: _x239 1x259}
      # Busy at one scrape, between two evaluations.
      - {series: 'xpuview_holder_idle{instance="a",namespace="ml",workload="Job/x",holder="spiky",node="n1"}', values: 1x100 stale 1x138 stale}
      - {series: 'xpuview_holder_idle{instance="b",namespace="ml",workload="Job/x",holder="spiky",node="n1"}', values: _x239 1x259}
      # Its usage is unknown for ten minutes.
      - {series: 'xpuview_holder_idle{instance="a",namespace="ml",workload="Job/x",holder="unknown",node="n2"}', values: 1x100 stale _x19 1x119 stale}
      - {series: 'xpuview_holder_idle{instance="b",namespace="ml",workload="Job/x",holder="unknown",node="n2"}', values: _x239 1x259}
      # It is never measured.
      - {series: 'xpuview_workload_cards_held{instance="a",namespace="ml",workload="Job/dark"}', values: 8x500}
      - {series: 'xpuview_workload_cards_measured{instance="a",namespace="ml",workload="Job/dark"}', values: 0x500}
      # It may be long gone.
      - {series: 'xpuview_stale{cluster="stale",instance="c"}', values: 1x500}
      - {series: 'xpuview_holder_idle{cluster="stale",instance="c",namespace="ml",workload="Job/x",holder="old",node="n1"}', values: 1x500}
    alert_rule_test:
      - {alertname: XpuviewLongIdleHolder, eval_time: 3h59m, exp_alerts: []}
      - alertname: XpuviewLongIdleHolder
        eval_time: 4h1m
        exp_alerts:
          - exp_labels: {severity: info, namespace: ml, workload: Job/x, holder: idle, node: n1}
            exp_annotations:
              summary: ml/idle has held idle cards for hours
              description: "`xpuview idle -n ml --for 4h` says what that wastes."

  - name: a wait is long after an hour, or twelve in a queue
    interval: 1m
    input_series:
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="a",namespace="ml",workload="Job/x",state="pending"}', values: -3300x20}
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="b",namespace="ml",workload="Job/x",state="pending"}', values: -3300x20}
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="a",namespace="ml",workload="Job/y",state="queued"}', values: -42900x20}
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="a",namespace="ml",workload="Job/patient",state="queued"}', values: -7200x20}
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="a",namespace="ml",workload="Job/new",state="pending"}', values: 0x20}
      # Only a replica that has lost its watch still has this one.
      - {series: 'xpuview_workload_waiting_since_timestamp_seconds{instance="c",namespace="ml",workload="Job/placed",state="pending"}', values: -7200x20}
      - {series: 'xpuview_stale{instance="c"}', values: 1x20}
      - {series: 'xpuview_stale{instance="a"}', values: 0x20}
    alert_rule_test:
      - {alertname: XpuviewLongWait, eval_time: 9m, exp_alerts: []}
      - alertname: XpuviewLongWait
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ml, workload: Job/x, state: pending}
            exp_annotations:
              summary: Job/x in ml has been pending for 1h 10m 0s
              description: &why "`xpuview why` gives the cause, and `xpuview fit` the jobs that are in its way."
          - exp_labels: {severity: info, namespace: ml, workload: Job/y, state: queued}
            exp_annotations: {summary: Job/y in ml has been queued for 12h 10m 0s, description: *why}

  - name: an exporter that fails or vanishes fires one alert
    interval: 1m
    input_series:
      - {series: 'xpuview_source_trouble{instance="a",kind="exporter",name="dcgm-1",node="n1",state="failed"}', values: _x5 1x25}
      - {series: 'xpuview_source_trouble{instance="b",kind="exporter",name="dcgm-1",node="n1",state="stale"}', values: _x5 1x25}
      - {series: 'xpuview_node_cards_measured{instance="a",node="n1"}', values: 8x4 0x25}
      - {series: 'xpuview_node_cards_measured{instance="a",node="vanished"}', values: 8x4 0x25}
      - {series: 'xpuview_node_cards_measured{instance="b",node="vanished"}', values: 8x4 0x25}
      - {series: 'xpuview_node_cards_measured{instance="a",node="never"}', values: 0x30}
      - {series: 'xpuview_source_trouble{instance="a",kind="node",name="never",node="never",state="absent"}', values: 1x30}
      - {series: 'xpuview_source_trouble{instance="a",kind="exporter",name="pods",state="absent"}', values: 1x30}
      # All nodes lose their readings with their Prometheus. The targets have a label `node`.
      - {series: 'xpuview_source_trouble{cluster="west",instance="c",node="c",kind="prometheus",name="main",state="failed"}', values: _x5 1x25}
      - {series: 'xpuview_source_trouble{cluster="west",instance="d",node="d",kind="prometheus",name="main",state="failed"}', values: _x5 1x25}
      - {series: 'xpuview_node_cards_measured{cluster="west",instance="c",node="n9"}', values: 8x4 0x25}
    alert_rule_test:
      - {alertname: XpuviewExporterSilent, eval_time: 12m, exp_alerts: []}
      - {alertname: XpuviewReadingsLost, eval_time: 12m, exp_alerts: []}
      - alertname: XpuviewExporterSilent
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, kind: exporter, name: dcgm-1, node: n1}
            exp_annotations:
              summary: The exporter dcgm-1 gives no readings
              description: &sources Usage is unknown meanwhile. `xpuview sources` has the error and the next step.
          - exp_labels: {severity: warning, cluster: west, kind: prometheus, name: main}
            exp_annotations: {summary: The prometheus main gives no readings, description: *sources}
      - alertname: XpuviewReadingsLost
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, node: vanished}
            exp_annotations:
              summary: vanished had readings, and now has none
              description: See that its exporter or agent runs. `xpuview sources` has the next step.

  - name: an agent is silent also if a restarted server has never heard it
    interval: 1m
    input_series:
      - {series: 'xpuview_source_trouble{instance="a",kind="agent",name="n1",node="n1",state="stale"}', values: _x5 1x1 stale}
      - {series: 'xpuview_source_trouble{instance="a",kind="agent",name="n1",node="n1",state="failed"}', values: _x7 1x20}
      - {series: 'xpuview_source_trouble{instance="b",kind="agent",name="n1",node="n1",state="failed"}', values: _x7 1x20}
      - {series: 'xpuview_source_up{instance="a",kind="agent",name="unheard",node="unheard"}', values: 1x4 stale}
      - {series: 'xpuview_node_cards_missing{instance="a",node="unheard"}', values: 0x20}
      - {series: 'xpuview_source_up{instance="a",kind="agent",name="deleted",node="deleted"}', values: 1x4 stale}
      - {series: 'xpuview_node_cards_missing{instance="a",node="deleted"}', values: 0x4 stale}
      - {series: 'xpuview_node_cards_missing{instance="a",node="never"}', values: 0x20}
      # It reports, with a clock that is off.
      - {series: 'xpuview_source_trouble{instance="a",kind="agent",name="skewed",node="skewed",state="partial"}', values: 1x20}
      - {series: 'xpuview_source_up{instance="a",kind="agent",name="skewed",node="skewed"}', values: 0x20}
      - {series: 'xpuview_node_cards_missing{instance="a",node="skewed"}', values: 0x20}
    alert_rule_test:
      - {alertname: XpuviewAgentSilent, eval_time: 14m, exp_alerts: []}
      - alertname: XpuviewAgentSilent
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations:
              summary: The agent of n1 is silent
              description: &agent New faults there may go unseen. See that its pod runs, and what its log says.
          - exp_labels: {severity: warning, node: unheard}
            exp_annotations: {summary: The agent of unheard is silent, description: *agent}

  - name: a cluster's server is down once its last replica is
    interval: 1m
    input_series:
      - {series: 'xpuview_ready{cluster="east",job="pods",instance="a"}', values: 1x1 stale}
      - {series: 'xpuview_ready{cluster="east",job="pods",instance="b"}', values: 1x9 stale}
      - {series: 'xpuview_ready{cluster="well",job="pods",instance="c"}', values: 1x20}
      - {series: 'xpuview_ready{cluster="unready",job="pods",instance="d"}', values: _x10 0x10}
      - {series: 'up{cluster="refused",job="xpuview",instance="e"}', values: _x10 0x10}
      - {series: 'up{cluster="without",job="kubelet",instance="f"}', values: 0x20}
    alert_rule_test:
      - {alertname: XpuviewServerDown, eval_time: 9m, exp_alerts: []}
      - alertname: XpuviewServerDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations: &down
              summary: No replica of the xpuview server is ready and scraped
              description: No other alert of xpuview can fire. See Prometheus's Targets page, and the server's log.
          - {exp_labels: {severity: critical, cluster: unready}, exp_annotations: *down}
          - {exp_labels: {severity: critical, cluster: refused}, exp_annotations: *down}

  - name: a server that was never scraped is down
    interval: 1m
    input_series: []
    alert_rule_test:
      - alertname: XpuviewServerDown
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *down}]

  - name: the server's own troubles fire once they last
    interval: 1m
    input_series:
      - {series: 'xpuview_stale{instance="a"}', values: 1x2 0x6 1x15}
      - {series: 'xpuview_stale{instance="b"}', values: 0x9 1x15}
      - {series: 'xpuview_ledger_up{instance="a"}', values: 0x2 1x6 0x15}
      - {series: 'xpuview_ledger_up{instance="b"}', values: 1x25}
      - {series: 'xpuview_webhooks_oldest_age_seconds{instance="a"}', values: 0+60x25}
      - {series: 'xpuview_webhooks_oldest_age_seconds{instance="b"}', values: 0+60x25}
      # A restart is no rise.
      - {series: 'xpuview_webhooks_given_up_total{instance="a"}', values: 3x4 0x9 1x10}
      - {series: 'xpuview_webhooks_given_up_total{instance="b"}', values: 0x14 1x10}
      - {series: 'xpuview_workload_cards_measured{instance="a",namespace="ml",workload="Job/x"}', values: 1x9 stale}
      - {series: 'xpuview_workload_cards_measured{instance="a",namespace="monitoring",exported_namespace="ml",workload="Job/x"}', values: _x10 1x15}
      - {series: 'xpuview_node_cards_missing{instance="b",node="own",exported_node="n1"}', values: _x10 0x15}
    alert_rule_test:
      - {alertname: XpuviewServerStale, eval_time: 12m, exp_alerts: []}
      - {alertname: XpuviewLedgerDown, eval_time: 12m, exp_alerts: []}
      - {alertname: XpuviewWebhooksBackingUp, eval_time: 12m, exp_alerts: []}
      - {alertname: XpuviewWebhooksGivenUp, eval_time: 12m, exp_alerts: []}
      - {alertname: XpuviewLabelsOverwritten, eval_time: 12m, exp_alerts: []}
      - alertname: XpuviewServerStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The xpuview server has lost a watch, and gives old figures
              description: "`xpuview sources` names the list. See the API server, and the server's rights."
      - alertname: XpuviewLedgerDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The xpuview server cannot write its ledger
              description: "Unless another replica leads, jobs are not being recorded. Its log has the error: see the disk or the database."
      - alertname: XpuviewWebhooksBackingUp
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A webhook has waited for 25m 0s
              description: It is given up after a day. The server's log names the receiver and its error.
      - alertname: XpuviewWebhooksGivenUp
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Webhooks were given up within the last hour
              description: The server's log names them. `xpuview jobs` has what they would have told.
      - alertname: XpuviewLabelsOverwritten
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The scrape of xpuview replaces its labels `namespace` or `node`
              description: "Alerts name the wrong ones, and panels are empty. Set `honor_labels: true` on that scrape."
