xpuview_layer(model
  SOURCES account.cc resources.cc selector.cc
  USES base
  TESTS selector_test.cc)
