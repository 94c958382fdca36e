add_executable(yaml_floor EXCLUDE_FROM_ALL yaml_floor.cc)
target_link_libraries(yaml_floor PRIVATE PkgConfig::yaml)
