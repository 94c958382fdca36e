xpuview_layer(ledger
  SOURCES capacity.cc catalog.cc clusters.cc deletions.cc digest.cc facts.cc fault_jobs.cc faults.cc
          files.cc find.cc holdings.cc inventory.cc job_book.cc job_ranker.cc lease.cc ledger.cc levels.cc
          location.cc long_keys.cc lookup.cc memberships.cc meter.cc migrate.cc node_cards.cc
          nodes.cc opening.cc outbox.cc postgres.cc postgres_link.cc postgres_text.cc prune.cc
          record.cc report.cc requests.cc rows.cc schema.cc search.cc searcher.cc shares.cc sql.cc
          sqlite.cc status.cc store.cc tags.cc tally.cc tenures.cc transfer.cc violations.cc
  USES model
  LIBRARIES SQLite::SQLite3 PkgConfig::pq PkgConfig::utf8proc OpenSSL::Crypto
  TESTS clusters_test.cc faults_test.cc find_test.cc job_ranker_test.cc lacking_rows_test.cc
        lookup_test.cc memberships_test.cc postgres_test.cc record_test.cc report_test.cc store_test.cc
        tenures_test.cc)

if(XPUVIEW_TESTS)
  # Each suite that has a ledger runs once more, on PostgreSQL.
  file(GLOB ledger_tests *_test.cc)
  set(ledger_suites "")
  foreach(path ${ledger_tests})
    file(STRINGS ${path} heads REGEX "^TEST_F")
    list(TRANSFORM heads REPLACE "^TEST_F.([A-Za-z]+),.*" "\\1.*")
    list(APPEND ledger_suites ${heads})
  endforeach()
  list(REMOVE_DUPLICATES ledger_suites)
  list(JOIN ledger_suites ":" ledger_suites)
  add_test(NAME unit-postgres COMMAND ${PROJECT_SOURCE_DIR}/tests/lab/postgres.py
           ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:unit_tests>
           --gtest_brief=1 --gtest_filter=${ledger_suites})
endif()
