xpuview_layer(render
  SOURCES card_columns.cc cells.cc columns.cc csv.cc datum.cc describe.cc document.cc
          free_columns.cc job_columns.cc list.cc node_columns.cc pod_columns.cc snapshot.cc sort.cc
          table.cc top_details.cc top_document.cc top_summary.cc top_words.cc
  USES view
  TESTS document_test.cc)
