set(description_file ${PROJECT_SOURCE_DIR}/docs/openapi.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description_file})
file(READ ${description_file} description)
configure_file(description.cc.in description.cc @ONLY)

xpuview_layer(server SMALL
  SOURCES call.cc command_route.cc events_route.cc fault_keeper.cc fault_memory.cc
          metrics_route.cc pages.cc demo_history.cc demo_jobs.cc recorder.cc violation_watch.cc
          kinship.cc leadership.cc mirror.cc relay.cc
          request_report.cc requests_route.cc router.cc served_context.cc served_source.cc server.cc
          status_route.cc workers.cc ${CMAKE_CURRENT_BINARY_DIR}/description.cc
          agent_desk.cc agent_route.cc agent_scribe.cc deletions.cc
          cluster_trends.cc console_routes.cc lookout.cc page_route.cc session_route.cc
          trends_route.cc
  USES access command console webhook
  TESTS fault_memory_test.cc workers_test.cc)
