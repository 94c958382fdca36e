#include "kube/api/query.h"

#include "base/text.h"
#include "kube/kinds.h"

namespace xpuview::kube {

std::string Query::Group() const {
  return kind == Kind::kWorkload ? workload_group : std::string(InfoOf(kind).group);
}

// Discovery would tell, at a request for each group. Kinds that own pods keep to English plurals.
std::string Query::Resource() const {
  if (kind != Kind::kWorkload) return std::string(InfoOf(kind).resource);
  std::string name = Lowercase(workload_kind);
  if (name.ends_with('s') || name.ends_with('x') || name.ends_with("ch") || name.ends_with("sh")) {
    return name + "es";
  }
  if (name.size() > 1 && name.ends_with('y') &&
      !Contains("aeiou", name.substr(name.size() - 2, 1))) {
    return name.substr(0, name.size() - 1) + "ies";
  }
  return name + 's';
}

}  // namespace xpuview::kube
