// The parts of WhyWaiting, for this layer alone.
#pragma once

#include "fit/why.h"

namespace xpuview::fit {

// A subject's pods by how far they have got, and what is found of them.
struct Inquest {
  Inquest(const Subject& of_subject, const state::Cluster& of_cluster, const state::Needs& asked);

  const Subject& subject;
  const state::Cluster& cluster;
  const state::Needs& needs;
  std::vector<const Event*> events;
  std::vector<const Pod*> waiting;  // With the others of their gang.
  std::vector<const Pod*> starting;
  std::vector<const Pod*> refused;
  std::size_t running = 0;
  bool has_ended = false;  // By the word of its controller.

  const Workload* gang = nullptr;       // Its PodGroup,
  std::vector<const Pod*> members;      // and the pods of that which have not failed.
  const Workload* admission = nullptr;  // Its Kueue Workload, while that is not admitted.
  const Workload* maker = nullptr;      // The highest that has templates.
  Why why;

  void Find(std::string_view code, std::string message);
  bool HasFound(std::string_view code) const;
  void Cite(const Event& event);
  void Cite(std::string_view source, const Setback& setback);
  // A queue's conditions repeat its events, and may tell of others' work, so they take that right.
  void CiteQueue(std::string_view source, const Workload& record);
  // The latest of that object. With `of_scheduler`, the latest from a scheduler, or else from
  // others.
  const Event* LastEventOf(std::string_view kind, const Meta& object, bool of_scheduler) const;
  std::string AgeOf(std::optional<Time> since) const;
};

// Returns whether its pods are held back from being made or scheduled.
bool ExamineQueues(Inquest& inquest);
void ExamineCreation(Inquest& inquest, std::int64_t missing);
// Once `why.fit` is there.
void ExamineGang(Inquest& inquest);

void ExamineGates(Inquest& inquest);
void ExamineScheduler(Inquest& inquest);
void ExamineLocks(Inquest& inquest);
void ExamineKubelets(Inquest& inquest);

// Of the pods that wait, and of those that have yet to be made. It has no shapes if there are none.
Question QuestionOf(const Inquest& inquest);

}  // namespace xpuview::fit
