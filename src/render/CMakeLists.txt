xpuview_layer(render
  SOURCES cells.cc columns.cc csv.cc datum.cc describe.cc document.cc list.cc node_columns.cc
          pod_columns.cc sort.cc table.cc top_details.cc top_document.cc top_summary.cc
          top_words.cc
  USES view
  TESTS document_test.cc)
