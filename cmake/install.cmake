# What `cmake --install` puts where.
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
