// Counts the nodes that each cause costs, and puts that in words.
#pragma once

#include "fit/board.h"

namespace xpuview::fit {

// Adds the losses of that shape. If it lacks room by itself, it adds findings too.
void AddLosses(Board& board, std::size_t shape, std::int64_t room, Answer& answer);

// Of a resource, a model or a choice of nodes that no node has. `detail` is that of their Terms.
struct Absence {
  Cause cause = Cause::kResource;
  std::string message;
  std::string slip;  // The question whether it is misspelt, if it is likely to be.
};
Absence AbsenceOfResource(const std::string& name, const Ground& ground);
Absence AbsenceOfModel(const PodNeeds& shape, const Ground& ground);
// Absent if some node matches.
std::optional<Absence> AbsenceOfLabels(const PodNeeds& shape, const Ground& ground);
// Its selector and affinity, briefly.
std::string WordsOfChoice(const PodNeeds& shape);

}  // namespace xpuview::fit
