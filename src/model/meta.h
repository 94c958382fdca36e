// The parts that records of several kinds have.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/string_map.h"
#include "base/time.h"

namespace xpuview {

struct Meta {
  std::string name;
  std::string namespace_name;
  std::string uid;
  std::string version;  // The resourceVersion.
  std::optional<Time> created;
  bool deleting = false;
  StringMap labels;
  StringMap annotations;  // Only those that something reads.

  // The first thing in the object that could not be read; empty when all could.
  std::string flaw;
  // A flaw leaves all of the object's amounts in doubt, not just one.
  bool unreadable = false;

  // namespace/name, or the name alone. Unique within a kind, and in the API server's order.
  std::string Key() const { return namespace_name.empty() ? name : namespace_name + '/' + name; }
  bool operator==(const Meta&) const = default;
};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  bool operator==(const Taint&) const = default;
};

// `apps` of `apps/v1`. The core group is empty.
inline std::string_view GroupOf(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return api_version.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// An object's controller, which is in its namespace or in none. Without one, the name is empty.
struct Owner {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;

  // Kinds collide across groups: Job, Service, CronJob.
  bool Is(std::string_view group, std::string_view kind_name) const {
    return kind == kind_name && GroupOf(api_version) == group;
  }
  bool operator==(const Owner&) const = default;
};

}  // namespace xpuview
