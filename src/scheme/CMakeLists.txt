xpuview_layer(scheme
  SOURCES ascend.cc gpushare.cc hami.cc model_name.cc nvidia_mig.cc nvidia_replicas.cc scheme.cc
          silent.cc tally.cc topology.cc uncounted.cc whole.cc
  USES model
  TESTS ascend_test.cc scheme_test.cc)
