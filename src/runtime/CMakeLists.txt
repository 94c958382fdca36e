xpuview_layer(runtime SMALL
  SOURCES checkpoint.cc containerd.cc containers.cc cri.cc disuse.cc freed_space.cc holders.cc
          image_deletion.cc image_names.cc image_store.cc image_survey.cc images.cc kubelet.cc
  USES host net
  TESTS disuse_test.cc holders_test.cc image_names_test.cc)
if(XPUVIEW_TESTS)
  target_compile_definitions(unit_tests PRIVATE FORMATS="${PROJECT_SOURCE_DIR}/tests/formats")
endif()
