#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/string_map.h"

namespace xpuview {

// One test of a label. The operators are Kubernetes': In, NotIn, Exists, DoesNotExist, Gt and Lt.
struct LabelRule {
  std::string key;
  std::string op;
  std::vector<std::string> values;

  // `value` is absent for an object without the label.
  bool Admits(std::optional<std::string_view> value) const;
  bool operator==(const LabelRule&) const = default;
};

// The key under which a rule tests a node's name in place of a label.
inline constexpr std::string_view kNameField = "metadata.name";

// The nodes that a pod's node selector and required affinity allow.
struct NodeChoice {
  std::vector<LabelRule> required;
  // If there are any, a node must also pass every rule of one.
  std::vector<std::vector<LabelRule>> terms;

  bool Admits(std::string_view node_name, const StringMap& labels) const;
  // The node that its one term picks by name; empty if it does not.
  std::string SoleNode() const;
  bool operator==(const NodeChoice&) const = default;
};

// A Kubernetes label selector: `a=b,c!=d,e in (f,g),h,!i,j>1`. The empty one matches everything.
class Selector {
 public:
  Selector() = default;
  explicit Selector(std::vector<LabelRule> rules);
  static Result<Selector> Parse(std::string_view text);

  bool Matches(const StringMap& labels) const;
  bool empty() const { return terms_.empty(); }
  const std::vector<LabelRule>& rules() const { return terms_; }
  // As it was given, for passing on to the API server.
  const std::string& text() const { return text_; }
  bool operator==(const Selector&) const = default;

 private:
  static Result<LabelRule> ParseTerm(std::string_view text);

  std::string text_;
  std::vector<LabelRule> terms_;
};

}  // namespace xpuview
