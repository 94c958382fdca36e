xpuview_layer(scheme
  SOURCES
    amd_partitions.cc ascend.cc ascend_records.cc ascend_shared.cc ascend_vnpu.cc cambricon.cc
    declared.cc demand.cc dra.cc dra_cards.cc fault_grades.cc fault_signs.cc
    gpushare.cc hami.cc hami_allocation.cc
    hami_holdings.cc hami_layouts.cc hami_register.cc hardware.cc intel_shares.cc kai.cc
    koordinator.cc mig_profile.cc model_name.cc neuron.cc nvidia_mig.cc nvidia_replicas.cc scheme.cc
    settle.cc silent.cc tally.cc topology.cc uncounted.cc vendors.cc whole.cc device_id.cc
    hami_shares.cc shares.cc
  USES model
  TESTS ascend_test.cc scheme_test.cc)
