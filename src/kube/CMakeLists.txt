xpuview_layer(kube
  SOURCES
    api/api_error.cc api/client.cc api/credentials.cc api/exec_plugin.cc api/kubeconfig.cc
    api/kubeconfig_files.cc api/list_watch.cc api/query.cc api/review.cc
    decode/decode.cc decode/decode_claim.cc decode/decode_devices.cc decode/decode_node.cc
    decode/decode_node_choice.cc decode/decode_pod.cc decode/decode_workload.cc decode/field.cc
    decode/decode_scheduling.cc decode/decode_scheduling_records.cc decode/decode_setback.cc
    decode/decode_templates.cc
    decode/node_troubles.cc decode/snapshot_reader.cc
    decode/json_stream.cc decode/object_reader.cc decode/pod_requests.cc decode/pod_summary.cc
    decode/protobuf_stream.cc decode/value_scanner.cc
    file/byte_source.cc file/file_reader.cc file/joined_text.cc file/sniff.cc file/yaml_stream.cc
    api/wanted.cc manifest/check.cc manifest/levels.cc manifest/line_finder.cc manifest/manifest.cc
    manifest/values.cc
  USES net wire
  LIBRARIES Iconv::Iconv OpenSSL::Crypto PkgConfig::yaml ZLIB::ZLIB
  TESTS api/kubeconfig_test.cc decode/decode_pod_test.cc decode/protobuf_stream_test.cc
        file/file_reader_test.cc)
target_include_directories(xpuview_kube SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
