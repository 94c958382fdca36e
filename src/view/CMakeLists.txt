xpuview_layer(view
  SOURCES node_detail.cc nodes.cc pods.cc top_node.cc
  USES state)
