xpuview_layer(ledger
  SOURCES capacity.cc catalog.cc clusters.cc deletions.cc facts.cc fault_jobs.cc faults.cc
          find.cc holdings.cc inventory.cc job_book.cc job_ranker.cc ledger.cc levels.cc lookup.cc
          memberships.cc meter.cc node_cards.cc nodes.cc opening.cc outbox.cc prune.cc record.cc
          report.cc requests.cc rows.cc schema.cc search.cc shares.cc sqlite.cc status.cc store.cc tags.cc
          tally.cc tenures.cc violations.cc
  USES model
  LIBRARIES SQLite::SQLite3 OpenSSL::Crypto
  TESTS clusters_test.cc
        faults_test.cc find_test.cc job_ranker_test.cc lookup_test.cc memberships_test.cc
        record_test.cc report_test.cc store_test.cc tenures_test.cc)
