xpuview_layer(cli SMALL
  SOURCES cards.cc commands.cc completion.cc describe_node.cc flags.cc free.cc help.cc idle.cc
          inquiry.cc nodes.cc offers.cc output_file.cc parse.cc pods.cc progress_line.cc refresh.cc
          snapshot.cc sources.cc summary.cc terminal.cc top_job.cc top_node.cc usage_options.cc
  USES render
  LIBRARIES ZLIB::ZLIB
  TESTS parse_test.cc)

add_executable(xpuview main.cc)
target_link_libraries(xpuview PRIVATE xpuview_cli)
install(TARGETS xpuview)

if(NOT CMAKE_CROSSCOMPILING)
  set(bash_script ${CMAKE_CURRENT_BINARY_DIR}/xpuview.bash)
  set(zsh_script ${CMAKE_CURRENT_BINARY_DIR}/_xpuview)
  add_custom_command(TARGET xpuview POST_BUILD
    COMMAND xpuview completion bash > ${bash_script}
    COMMAND xpuview completion zsh > ${zsh_script}
    BYPRODUCTS ${bash_script} ${zsh_script})
  install(FILES ${bash_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME xpuview)
  install(FILES ${zsh_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
