// The names and amounts that both a manifest and the flags give.
#include <algorithm>
#include <cmath>

#include "base/nearest.h"
#include "base/text.h"
#include "kube/manifest/manifest.h"

namespace xpuview::kube {
namespace {

// 16GB and 16gi, as 16Gi. Empty if that does not help.
std::string Respelt(std::string_view text) {
  const std::size_t unit = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string suffix = Lowercase(Trim(text.substr(unit)));
  if (unit == 0 || suffix.empty() || !Contains("kmgt", suffix.substr(0, 1)) ||
      !Contains(" b i ib ", fmt::format(" {} ", suffix.size() > 1 ? suffix.substr(1) : "b"))) {
    return {};
  }
  return fmt::format("{}{}i", text.substr(0, unit), static_cast<char>(suffix[0] - 'a' + 'A'));
}

}  // namespace

Status CheckResourceName(std::string_view name) {
  const auto is_plain = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '-' || c == '_' || c == '.' || c == '/';
  };
  constexpr std::size_t kLongest = 317;
  const std::size_t slash = name.find('/');
  if (name == "cpu" || name == "memory" || name == "ephemeral-storage" ||
      (std::ranges::all_of(name, is_plain) && name.size() <= kLongest &&
       (name.starts_with("hugepages-") ||
        (slash != std::string_view::npos && slash > 0 && slash + 1 < name.size())))) {
    return {};
  }
  const std::string lower = Lowercase(name);
  const std::vector<std::string> usual = {"cpu", "memory", "ephemeral-storage", "nvidia.com/gpu"};
  return Fail("'{}' is no resource. The nearest is {}", Excerpt(name),
              Contains(lower, "gpu")                          ? "nvidia.com/gpu"
              : lower.starts_with("mem") || lower == "ram"    ? "memory"
              : Contains(lower, "storage") || lower == "disk" ? "ephemeral-storage"
                                                              : Nearest(name, usual));
}

Result<Quantity> AmountOf(std::string_view resource, std::string_view text) {
  const std::optional<Quantity> amount = Quantity::Parse(Trim(text));
  if (!amount) {
    const std::string likely = Respelt(Trim(text));
    return Fail("'{}' is not a quantity. Write it like {}", Excerpt(text),
                likely.empty() ? "8, 500m or 16Gi" : likely);
  }
  if (amount->IsNegative()) return Fail("'{}' is less than zero", Excerpt(text));
  constexpr double kMillis = 1000;
  if (IsExtendedResource(resource) && std::fmod(amount->Millis().value_or(0), kMillis) != 0) {
    return Fail("'{}' is not a whole number, and Kubernetes gives {} only in whole units",
                Excerpt(text), Excerpt(resource));
  }
  return *amount;
}

Status CheckToleration(const Toleration& toleration) {
  const std::vector<std::string> effects = {"NoSchedule", "NoExecute", "PreferNoSchedule"};
  const std::vector<std::string> operators = {"Equal", "Exists", "Gt", "Lt"};
  if (!toleration.effect.empty() && std::ranges::count(effects, toleration.effect) == 0) {
    return Fail("'{}' is no effect of a taint. The nearest is {}", Excerpt(toleration.effect),
                Nearest(toleration.effect, effects));
  }
  if (!toleration.op.empty() && std::ranges::count(operators, toleration.op) == 0) {
    return Fail("'{}' is no operator. The nearest is {}", Excerpt(toleration.op),
                Nearest(toleration.op, operators));
  }
  if (toleration.op == "Exists") {
    return toleration.value.empty() ? Status() : Fail("the operator Exists takes no value");
  }
  return toleration.key.empty() ? Fail("without a key, the operator must be Exists") : Status();
}

}  // namespace xpuview::kube
