# What `cmake --install` puts where. The packages hold the same.
install(TARGETS xpuview)

# The binary tells by its name that kubectl runs it.
foreach(name kubectl-xpuview kubectl_complete-xpuview)
  file(CREATE_LINK xpuview ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} TYPE BIN)
endforeach()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "The completions and the man page are left out: the binary prints them, and "
                  "there is no CMAKE_CROSSCOMPILING_EMULATOR to run it")
else()
  set(bash_script ${CMAKE_CURRENT_BINARY_DIR}/xpuview.bash)
  set(zsh_script ${CMAKE_CURRENT_BINARY_DIR}/_xpuview)
  set(man_page ${CMAKE_CURRENT_BINARY_DIR}/xpuview.1)
  set(man_link ${CMAKE_CURRENT_BINARY_DIR}/kubectl-xpuview.1)
  add_custom_command(TARGET xpuview POST_BUILD
    COMMAND xpuview completion bash > ${bash_script}
    COMMAND xpuview completion zsh > ${zsh_script}
    COMMAND xpuview __manual > ${man_page}
    BYPRODUCTS ${bash_script} ${zsh_script} ${man_page})
  file(CREATE_LINK xpuview.1 ${man_link} SYMBOLIC)
  install(FILES ${bash_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME xpuview)
  install(FILES ${zsh_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  install(FILES ${man_page} ${man_link} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
              ${CMAKE_CURRENT_LIST_DIR}/copyright TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/deploy TYPE DOC
        PATTERN generator EXCLUDE)
# The notices that `copyright` refers to.
set(notices ${CMAKE_INSTALL_DOCDIR}/notices)
install(FILES ${PROTOZERO_INCLUDE_DIR}/../share/doc/libprotozero-dev/copyright
        DESTINATION ${notices} RENAME protozero OPTIONAL)
if(XPUVIEW_CONSOLE)
  foreach(library preact uplot)
    install(FILES ${PROJECT_BINARY_DIR}/web/node_modules/${library}/LICENSE
            DESTINATION ${notices} RENAME ${library})
  endforeach()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/package.cmake)
