xpuview_layer(fit
  SOURCES absence.cc blockers.cc board.cc card_room.cc cautions.cc devices.cc fit.cc inquest.cc
          jobs.cc losses.cc needs.cc packing.cc question.cc quota.cc repulsion.cc site.cc
          site_cards.cc site_units.cc subject.cc volumes.cc why.cc why_pods.cc why_queues.cc
  USES view)
