xpuview_layer(state
  SOURCES aliases.cc anonymize.cc anonymize_labels.cc anonymize_scheduling.cc anonymize_text.cc anonymize_usage.cc
          api_source.cc assess.cc cluster.cc cluster_update.cc demo.cc demo_usage.cc dra_index.cc feed.cc
          grouper.cc history_cache.cc live.cc live_usage.cc locate.cc node_groups.cc
          merge_readings.cc owners.cc plan.cc record_set.cc
          report_targets.cc saved_source.cc snapshot.cc store.cc
          usage_source.cc fleet.cc host_usage.cc anonymize_hosts.cc demo_hosts.cc peak_log.cc
  USES kube metrics scheme settings
  TESTS cluster_update_test.cc fleet_test.cc store_test.cc)
