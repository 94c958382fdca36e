xpuview_layer(view
  SOURCES agents.cc assignments.cc backlog.cc card_gauges.cc card_state.cc cards.cc chronicler.cc
          claim_uses.cc conceal.cc demand.cc departed.cc facts.cc fault_signs.cc faults.cc free.cc
          gaps.cc group_facts.cc group_filter.cc groups.cc history.cc holds.cc host_lists.cc idle.cc
          job.cc job_teller.cc join_cards.cc join_holdings.cc join_host.cc kubelet_units.cc
          lone_claims.cc machine.cc node_detail.cc node_facts.cc node_teller.cc nodes.cc pods.cc
          prices.cc processes.cc rollup.cc sources.cc summary.cc top_job.cc top_metrics.cc
          top_node.cc totals.cc use.cc vigil.cc violations.cc waiting.cc workload_totals.cc
  USES ledger state
  TESTS holds_test.cc replay_test.cc)
