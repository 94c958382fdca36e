xpuview_layer(command SMALL
  SOURCES cards.cc clusters.cc command.cc context.cc contexts.cc describe_node.cc faults.cc flags.cc
          free.cc groups.cc idle.cc inquiry.cc
          inventory.cc jobs.cc nodes.cc pods.cc questions.cc refresh.cc report.cc snapshot.cc
          sources.cc status.cc summary.cc top_job.cc top_node.cc transcript.cc
          deletions.cc host_lists.cc processes.cc
          fit.cc fit_flags.cc scheduling_inquiry.cc why.cc
  USES render)
