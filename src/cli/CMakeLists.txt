xpuview_layer(cli SMALL
  SOURCES commands.cc completion.cc consent.cc end_signals.cc endpoint.cc help.cc ledger_copies.cc
          local_context.cc manifest_file.cc manual.cc offers.cc output_file.cc parse.cc
          progress_line.cc remote.cc serve.cc terminal.cc usage_options.cc
  USES server
  LIBRARIES ZLIB::ZLIB
  TESTS parse_test.cc)
if(XPUVIEW_AGENT)
  target_sources(xpuview_cli PRIVATE agent.cc whoami.cc)
  target_link_libraries(xpuview_cli PUBLIC xpuview_agent xpuview_driver)
  target_compile_definitions(xpuview_cli PRIVATE XPUVIEW_HAS_AGENT)
endif()

add_executable(xpuview main.cc)
target_link_libraries(xpuview PRIVATE xpuview_cli)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND is_linux)
  # The linker keeps the first copy of a template. With the layers of a plain command first, that
  # command touches no pages of the server's or the agent's code, which saves it 1 MB.
  set(first base model net wire kube scheme state view render command cli settings metrics)
  list(TRANSFORM first REPLACE ".+" "$<TARGET_FILE:xpuview_\\0>")
  target_link_options(xpuview PRIVATE -Wl,--whole-archive ${first} -Wl,--no-whole-archive)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
