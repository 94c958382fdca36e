if(XPUVIEW_CONSOLE)
  set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
  xpuview_bundle(${assets})
  # So that a change to a page compiles nothing else.
  set_source_files_properties(${assets} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  set(assets no_assets.cc)
endif()

xpuview_layer(console SMALL
  SOURCES card_letters.cc curves.cc demo_curves.cc digest.cc frame.cc overview.cc sample_log.cc
          search.cc trends.cc ${assets}
  USES render
  TESTS frame_test.cc sample_log_test.cc)
