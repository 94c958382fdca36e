xpuview_layer(view SMALL
  SOURCES card_gauges.cc card_state.cc cards.cc demand.cc free.cc gaps.cc idle.cc job.cc
          join_cards.cc join_holdings.cc node_detail.cc nodes.cc pods.cc rollup.cc sources.cc
          summary.cc top_job.cc top_metrics.cc top_node.cc use.cc waiting.cc
  USES state)
