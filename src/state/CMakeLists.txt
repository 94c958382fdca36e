xpuview_layer(state
  SOURCES aliases.cc anonymize.cc anonymize_labels.cc anonymize_text.cc api_source.cc assess.cc
          cluster.cc demo.cc dra_index.cc feed.cc owners.cc plan.cc saved_source.cc snapshot.cc
          store.cc
  USES kube scheme settings
  TESTS store_test.cc)
