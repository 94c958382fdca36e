#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/string_map.h"

namespace xpuview {

// A Kubernetes label selector: `a=b,c!=d,e in (f,g),h,!i,j>1`. The empty one matches everything.
class Selector {
 public:
  Selector() = default;
  static Result<Selector> Parse(std::string_view text);

  bool Matches(const StringMap& labels) const;
  bool empty() const { return terms_.empty(); }
  // As it was given, for passing on to the API server.
  const std::string& text() const { return text_; }

 private:
  enum class Operator { kIn, kNotIn, kExists, kAbsent, kGreater, kLess };
  struct Term {
    std::string key;
    Operator op = Operator::kExists;
    std::vector<std::string> values;
  };
  static Result<Term> ParseTerm(std::string_view text);
  static bool Matches(const Term& term, const StringMap& labels);

  std::string text_;
  std::vector<Term> terms_;
};

}  // namespace xpuview
