xpuview_layer(render SMALL
  SOURCES card_columns.cc cells.cc cluster_metrics.cc columns.cc context_columns.cc
          csv.cc datum.cc describe.cc
          document.cc exposition.cc fault_columns.cc
          free_columns.cc idle.cc inventory_columns.cc job_columns.cc job_status.cc ledger_cells.cc
          list.cc match.cc node_columns.cc pod_columns.cc report.cc snapshot.cc
          sort.cc source_columns.cc summary.cc table.cc top_details.cc top_document.cc top_job.cc
          top_summary.cc top_words.cc usage_cells.cc
          deletion_columns.cc host_columns.cc process_columns.cc machine_columns.cc
          group_columns.cc node_fact_columns.cc fit.cc fit_columns.cc
  HOT datum.cc document.cc job_status.cc
  USES fit
  TESTS document_test.cc)
