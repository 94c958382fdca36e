xpuview_layer(metrics
  SOURCES access.cc card_draft.cc channel.cc collector.cc discovery.cc exporters.cc exposition.cc
          harvest.cc past.cc prometheus.cc promql.cc query_reply.cc scrape.cc symptoms.cc
  USES kube
  TESTS exposition_test.cc promql_test.cc query_reply_test.cc)
