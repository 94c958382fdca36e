# The server's sources that write the ledger.
set(recording_sources demo_history.cc demo_jobs.cc recorder.cc violation_watch.cc)
