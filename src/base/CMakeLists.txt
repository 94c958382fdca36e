xpuview_layer(base
  SOURCES display.cc hex.cc json.cc json_syntax.cc log.cc nearest.cc moment.cc quantity.cc stop.cc
          string_map.cc text.cc time.cc
  LIBRARIES simdjson::simdjson PkgConfig::utf8proc zones
  TESTS moment_test.cc quantity_test.cc text_test.cc time_test.cc)
target_link_libraries(xpuview_base PUBLIC fmt::fmt tl::expected Threads::Threads)
