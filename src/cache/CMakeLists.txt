xpuview_layer(cache SMALL
  SOURCES cache.cc deleter.cc entries.cc file_facts.cc history.cc measure.cc names.cc processes.cc
          removal.cc roots.cc sizing.cc state_file.cc users.cc walk.cc watch.cc
  USES host
  TESTS deleter_test.cc entries_test.cc history_test.cc removal_test.cc sizing_test.cc
        users_test.cc)
add_executable(watch_cache EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/watch_cache.cc)
target_link_libraries(watch_cache PRIVATE xpuview_cache)
if(XPUVIEW_TESTS)
  target_compile_definitions(unit_tests PRIVATE XPUVIEW_FORMATS="${PROJECT_SOURCE_DIR}/tests/formats")
endif()
