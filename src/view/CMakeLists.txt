xpuview_layer(view
  SOURCES card_gauges.cc card_state.cc cards.cc chronicler.cc conceal.cc demand.cc facts.cc
          fault_signs.cc faults.cc holds.cc
          free.cc gaps.cc group_facts.cc history.cc
          idle.cc job.cc
          join_cards.cc join_holdings.cc node_detail.cc nodes.cc pods.cc prices.cc
          rollup.cc sources.cc
          summary.cc top_job.cc top_metrics.cc top_node.cc totals.cc use.cc waiting.cc
          assignments.cc join_host.cc kubelet_units.cc
          agents.cc host_lists.cc machine.cc processes.cc
          group_filter.cc groups.cc node_facts.cc violations.cc workload_totals.cc
  USES ledger state
  TESTS holds_test.cc)
