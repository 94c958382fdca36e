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
include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
