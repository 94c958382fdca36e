xpuview_layer(model
  SOURCES account.cc fault.cc group.cc resources.cc scheduling.cc selector.cc usage.cc
  USES base
  TESTS fault_test.cc selector_test.cc)
