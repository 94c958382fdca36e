#pragma once

#include <optional>
#include <string>

#include "kube/api/client.h"

namespace xpuview::kube {

enum class Freshness {
  kCached,      // One reply from the server's watch cache, which may lag a moment.
  kConsistent,  // The latest state, in pages.
};

// Reads all of `query` as one sync of `sink`, and returns the version to watch from.
// After a failure the sink's previous set stands.
Result<std::string> List(Client& client, const Query& query, Freshness freshness, Sink& sink);

// Keeps `sink` up to date from `version` on: resumes watches that end, lists again when the server
// has forgotten the version, and backs off while it fails. `report` is told of each failure, and
// with nothing once the sink is current again. Returns only when stopped or forbidden. With
// `persist` a refusal is waited out too, and it returns instead if a group stops serving the kind.
Error Follow(Client& client, const Query& query, std::string version, Sink& sink,
             FunctionRef<void(const std::optional<Error>&)> report, bool persist = false);

}  // namespace xpuview::kube
