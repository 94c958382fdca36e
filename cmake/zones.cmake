# The target `zones`: Abseil's time library. It is linked statically where that can be done, because
# each shared library takes memory in every command, whether or not it is called.
find_package(absl REQUIRED)
find_library(ABSL_TIME_ARCHIVE libabsl_time.a)
find_library(ABSL_TIME_ZONE_ARCHIVE libabsl_time_zone.a)
find_library(ABSL_INT128_ARCHIVE libabsl_int128.a)
find_library(ABSL_STRINGS_ARCHIVE libabsl_strings.a)

add_library(zones INTERFACE)
if(ABSL_TIME_ARCHIVE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_include_directories(zones SYSTEM INTERFACE
                             $<TARGET_PROPERTY:absl::time,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(zones INTERFACE ${ABSL_TIME_ARCHIVE} ${ABSL_TIME_ZONE_ARCHIVE}
                                        ${ABSL_INT128_ARCHIVE} ${ABSL_STRINGS_ARCHIVE})
else()
  target_link_libraries(zones INTERFACE absl::time)
endif()
