add_executable(yaml_floor EXCLUDE_FROM_ALL yaml_floor.cc)
target_link_libraries(yaml_floor PRIVATE PkgConfig::yaml)
add_executable(fill_ledger EXCLUDE_FROM_ALL fill_ledger.cc)
target_link_libraries(fill_ledger PRIVATE xpuview_ledger)
