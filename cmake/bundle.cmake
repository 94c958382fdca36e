# xpuview_bundle(OUTPUT): bundles web/ into that C++ file. It works on a copy in the build folder,
# so that it installs only what the bundle needs, and leaves web/node_modules to the tests.
function(xpuview_bundle output)
  find_program(NODE node)
  find_program(NPM npm)
  if(NOT NODE OR NOT NPM)
    message(FATAL_ERROR "The console needs Node.js 18 and npm. Run scripts/setup, or build "
                        "without it: -DXPUVIEW_CONSOLE=OFF")
  endif()
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(copy ${PROJECT_BINARY_DIR}/web)
  set(manifests ${web}/package.json ${web}/package-lock.json)
  file(MAKE_DIRECTORY ${copy})
  file(GLOB_RECURSE sources ${web}/src/* ${web}/static/*)
  # A file that comes or goes changes its folder.
  file(GLOB_RECURSE folders LIST_DIRECTORIES true ${web}/src/*)
  list(REMOVE_ITEM folders ${sources})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/src ${web}/static ${folders})

  add_custom_command(OUTPUT ${copy}/installed
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --no-update-notifier --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    WORKING_DIRECTORY ${copy}
    DEPENDS ${manifests}
    COMMENT "Installing the console's libraries with npm"
    VERBATIM)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E rm -rf src static dist
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/static static
    COMMAND ${CMAKE_COMMAND} -E copy ${web}/build.mjs ${web}/tsconfig.json .
    COMMAND ${NODE} build.mjs dist
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${copy}/dist -DOUTPUT=${output}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    WORKING_DIRECTORY ${copy}
    DEPENDS ${copy}/installed ${sources} ${web}/build.mjs ${web}/tsconfig.json
            ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    COMMENT "Bundling the console"
    VERBATIM)
endfunction()
