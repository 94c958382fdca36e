xpuview_layer(base
  SOURCES display.cc json.cc json_syntax.cc quantity.cc stop.cc string_map.cc text.cc time.cc
  LIBRARIES simdjson::simdjson PkgConfig::utf8proc)
target_link_libraries(xpuview_base PUBLIC fmt::fmt tl::expected Threads::Threads)
