#pragma once

#include <string_view>

#include "model/records.h"

namespace xpuview::kube {

// The one consumer of a list, a watch and a file. Called from one thread at a time.
//
// Records between BeginSync and CommitSync replace the previous set, and a second BeginSync
// discards an unfinished one. Outside a sync, each call changes the current set.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void BeginSync() = 0;
  virtual void Upsert(Record record) = 0;
  virtual void Erase(Record last_seen) = 0;
  virtual void CommitSync() = 0;

  // Asked while decoding, so that what nobody reads is never copied.
  virtual bool WantsAnnotation(std::string_view key) const = 0;
  virtual bool WantsAttribute(std::string_view name) const = 0;
  virtual bool Wants(const Record& record) const = 0;
  // A plain pod has no extended resource, claim or wanted annotation. If those are not wanted, one
  // arrives with little more than its metadata.
  virtual bool WantsPlainPods() const = 0;
  virtual bool WantsImages() const { return false; }
  // Pod::scheduling, and what goes with it in workloads.
  virtual bool WantsScheduling() const { return false; }
  // For the containers of templates, which have not been through the API server. May be null.
  virtual const LimitRange* ContainerDefaults() const { return nullptr; }
};

}  // namespace xpuview::kube
