xpuview_layer(view
  SOURCES card_state.cc cards.cc demand.cc free.cc job.cc node_detail.cc nodes.cc pods.cc rollup.cc
          top_node.cc waiting.cc
  USES state)
