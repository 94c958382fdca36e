# Targets that are never built, but tell clang-tidy how to read several layers at once. Most of its
# time goes on the headers that they share.
function(xpuview_tidy_batch name)
  set(text "")
  foreach(layer ${ARGN})
    get_target_property(sources xpuview_${layer} SOURCES)
    foreach(source ${sources})
      # The others are generated.
      if(NOT IS_ABSOLUTE ${source})
        string(APPEND text "#include \"${layer}/${source}\"\n")
      endif()
    endforeach()
  endforeach()
  set(path ${PROJECT_BINARY_DIR}/tidy/${name}.cc)
  file(CONFIGURE OUTPUT ${path} CONTENT "${text}")
  add_library(tidy_${name} OBJECT EXCLUDE_FROM_ALL ${path})
  set_target_properties(tidy_${name} PROPERTIES UNITY_BUILD OFF COMPILE_WARNING_AS_ERROR OFF)
  foreach(layer ${ARGN})
    target_include_directories(tidy_${name} PRIVATE
                               $<TARGET_PROPERTY:xpuview_${layer},INCLUDE_DIRECTORIES>)
    target_compile_definitions(tidy_${name} PRIVATE
                               $<TARGET_PROPERTY:xpuview_${layer},COMPILE_DEFINITIONS>)
  endforeach()
endfunction()

# The private names of base and model are in the namespace of all, so those come last.
set(upper ledger webhook access state view fit render command console server cli)
set(lower ${layers})
list(REMOVE_ITEM lower ${upper})
list(REVERSE lower)
xpuview_tidy_batch(upper ${upper})
xpuview_tidy_batch(lower ${lower})
