xpuview_layer(state
  SOURCES api_source.cc assess.cc cluster.cc demo.cc feed.cc saved_source.cc store.cc
  USES kube scheme
  TESTS store_test.cc)
