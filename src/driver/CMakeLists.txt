xpuview_layer(driver SMALL
  SOURCES amd.cc amd_sysfs.cc dcmi.cc dcmi_session.cc kernel_line.cc kernel_log.cc library.cc
          nvml.cc nvml_activity.cc nvml_processes.cc nvml_session.cc picks.cc states.cc
          usable.cc visible_cann.cc visible_cuda.cc visible_rocm.cc words.cc
  USES host
  LIBRARIES ${CMAKE_DL_LIBS} Threads::Threads
  TESTS kernel_line_test.cc kernel_log_test.cc)
if(TARGET unit_tests)
  target_link_options(unit_tests PRIVATE LINKER:--wrap=read)
endif()
