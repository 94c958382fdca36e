xpuview_layer(model
  SOURCES resources.cc selector.cc
  USES base
  TESTS selector_test.cc)
