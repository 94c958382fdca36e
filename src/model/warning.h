#pragma once

#include <string>

namespace xpuview {

// Something that makes an answer less than whole. Codes are part of the JSON interface and are
// listed in docs/output.md.
struct Warning {
  std::string code;
  std::string source;  // The kind of object, file or scheme concerned.
  std::string object;  // Empty when no one object is.
  std::string message;
  bool operator==(const Warning&) const = default;
};

}  // namespace xpuview
