// Anonymizes what bears on scheduling, so that each pod may go to the same nodes as before.
#pragma once

#include "state/anonymize_labels.h"

namespace xpuview::state {

void HideSetback(Setback& setback);

// It leaves a record's Meta to its caller.
class HiddenScheduling {
 public:
  // Both must outlive it.
  HiddenScheduling(Aliases& aliases, HiddenLabels& labels) : aliases_(aliases), labels_(labels) {}

  void Hide(Scheduling& scheduling);
  void Hide(Quota& quota);
  void Hide(LimitRange& /*range*/) {}
  void Hide(RuntimeClass& runtime);
  void Hide(VolumeClaim& claim);
  void Hide(Volume& volume);
  void Hide(StorageClass& /*storage*/) {}
  // The value of one that scheme::BearsOnPlacing.
  std::string Annotation(std::string_view key, std::string_view value);

 private:
  void Hide(std::vector<Toleration>& tolerations);
  void Hide(Avoidance& avoidance);

  Aliases& aliases_;
  HiddenLabels& labels_;
};

}  // namespace xpuview::state
