# xpuview_layer(NAME [SMALL] SOURCES file... [HOT file...] [USES layer...]
#               [LIBRARIES target...] [TESTS file...])
#
# Declares the library of src/NAME. Its include path holds a link to its own folder and to those
# of the layers that it USES, and nothing else, so an include against the flow does not compile.
# A SMALL layer is one in which little time is spent, and is optimised for size, but for those of
# its sources that are HOT. Its TESTS join the program unit_tests.
function(xpuview_layer name)
  cmake_parse_arguments(arg "SMALL" "" "SOURCES;HOT;USES;LIBRARIES;TESTS" ${ARGN})
  set(include_dir ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_dir})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_dir}/${name} SYMBOLIC)

  list(TRANSFORM arg_USES PREPEND xpuview_)
  add_library(xpuview_${name} STATIC ${arg_SOURCES})
  target_include_directories(xpuview_${name} PUBLIC ${include_dir})
  target_link_libraries(xpuview_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})

  if(arg_SMALL)
    target_compile_options(xpuview_${name} PRIVATE $<$<CONFIG:Release>:-Os>)
    set_source_files_properties(${arg_HOT} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
  endif()

  if(XPUVIEW_TESTS AND arg_TESTS)
    target_sources(unit_tests PRIVATE ${arg_TESTS})
    target_link_libraries(unit_tests PRIVATE xpuview_${name} ${arg_LIBRARIES})
  endif()
endfunction()
