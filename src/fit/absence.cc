// What no node has, and the nearest that one has.
#include <algorithm>
#include <set>

#include "base/nearest.h"
#include "base/text.h"
#include "fit/losses.h"

namespace xpuview::fit {
namespace {

std::vector<std::string> ListOf(const std::set<std::string, std::less<>>& words) {
  return {words.begin(), words.end()};
}

std::string SlipOf(std::string_view word, const std::string& meant) {
  return fmt::format("no node has '{}'. Did you mean {}?", Excerpt(word), meant);
}

// The words that are asked for may be only some of a model's.
std::size_t EditsToModel(std::string_view wanted, std::string model) {
  std::ranges::replace(model, '-', ' ');
  std::string spaced(wanted);
  std::ranges::replace(spaced, '-', ' ');
  const std::vector<std::string_view> words = Split(model, ' ');
  std::size_t edits = 0;
  for (const std::string_view word : Split(spaced, ' ')) {
    if (word.empty()) continue;
    edits +=
        EditsBetween(word, Nearest(word, std::vector<std::string>(words.begin(), words.end())));
  }
  return std::min(edits, EditsBetween(spaced, model));
}

std::string WordsOfRule(const LabelRule& rule) {
  if (rule.op == "In" && rule.values.size() == 1) return rule.key + '=' + rule.values[0];
  return Selector({rule}).text();
}

bool NamesModel(std::string_view key) {
  return Contains(key, "product") || Contains(key, "accelerator") || Contains(key, "gpu-name") ||
         Contains(key, "gpu-model") || Contains(key, "chip.name");
}

Absence AbsenceOfLabel(const LabelRule& rule, const Ground& ground) {
  std::set<std::string, std::less<>> keys;
  std::set<std::string, std::less<>> values;
  for (const Site& site : ground.sites) {
    const Meta& node = site.node().meta;
    const auto value = rule.key == kNameField ? node.name : node.labels.Find(rule.key);
    if (value) values.emplace(*value);
    if (!values.empty()) continue;
    for (const auto& label : node.labels.Entries()) keys.emplace(label.first);
  }
  const bool of_model = NamesModel(rule.key) && rule.op == "In";
  Absence absence{of_model ? Cause::kModel : Cause::kSelector,
                  fmt::format("No node has the {} that its node selector or affinity asks for: {}.",
                              of_model ? "model" : "label", Excerpt(WordsOfRule(rule)))};
  if (values.empty()) {
    const std::string nearest = Nearest(rule.key, ListOf(keys));
    if (IsSlipFor(rule.key, nearest)) {
      absence.message += fmt::format(" The nearest key is {}.", nearest);
    }
  } else if (rule.op == "In" && !rule.values.empty()) {
    absence.message += fmt::format(" The nearest is {}.", Nearest(rule.values[0], ListOf(values)));
  }
  return absence;
}

}  // namespace

Absence AbsenceOfResource(const std::string& name, const Ground& ground) {
  Absence absence{Cause::kResource, fmt::format("No node offers {}.", name)};
  if (Contains(name, " ")) return absence;
  std::set<std::string, std::less<>> offered;
  for (const Site& site : ground.sites) {
    for (const auto& [other, amount] : site.node().capacity) {
      if (IsExtendedResource(other) && !amount.IsZero()) offered.insert(other);
    }
    // HAMi's memory and cores are not advertised.
    if (site.node().meta.annotations.Find("hami.io/node-nvidia-register")) {
      offered.insert({"nvidia.com/gpumem", "nvidia.com/gpumem-percentage", "nvidia.com/gpucores"});
    }
  }
  if (offered.contains(name)) {
    absence.message = fmt::format("No node offers {} with all else that it asks for.", name);
  } else if (const std::string nearest = Nearest(name, ListOf(offered)); !nearest.empty()) {
    absence.message += fmt::format(" The nearest is {}.", nearest);
    if (IsSlipFor(name, nearest)) absence.slip = SlipOf(name, nearest);
  }
  if (offered.contains(name)) return absence;
  std::string driver;
  view::VisitNodes(ground.cluster, {}, [&](const view::NodeRow& row) {
    for (const Pool& pool : row.pools) {
      if (!pool.driver.empty() && !pool.vendor.empty() && name.starts_with(pool.vendor)) {
        driver = pool.driver;
      }
    }
  });
  if (driver.empty()) return absence;
  absence.message += fmt::format(
      " There are cards under DRA, of the driver {}: ask with a manifest that claims them.",
      driver);
  return absence;
}

Absence AbsenceOfModel(const PodNeeds& shape, const Ground& ground) {
  const view::HardwareFilter& filter = ground.question.hardware;
  std::set<std::string, std::less<>> models;
  std::string elsewhere;
  view::VisitNodes(ground.cluster, {}, [&](const view::NodeRow& row) {
    models.insert(row.models.begin(), row.models.end());
    for (const Pool& pool : row.pools) {
      for (const std::string& model : pool.Models()) {
        if (!elsewhere.empty() || filter.empty() || !filter.Admits(pool.vendor, model)) continue;
        elsewhere =
            fmt::format("{} is offered as {}", model,
                        pool.resources.empty() ? "DRA devices" : Join(pool.resources, ", "));
      }
    }
  });
  if (filter.empty()) {
    const StringMap& notes = shape.pod.meta.annotations;
    const std::string_view type = notes.Get("nvidia.com/use-gputype");
    return {Cause::kModel, fmt::format("No node has a card that its HAMi annotations allow{}.",
                                       type.empty() ? "" : ", such as the model " + Excerpt(type))};
  }
  const std::string wanted =
      Excerpt(Join(filter.models.empty() ? filter.vendors : filter.models, " or "));
  if (!elsewhere.empty()) {
    return {Cause::kModel,
            fmt::format("No node with that resource has the model {}: {}.", wanted, elsewhere)};
  }
  Absence absence{Cause::kModel, fmt::format("No node has the model {}.", wanted)};
  if (models.empty() || filter.models.empty()) return absence;
  const auto edits = [&](const std::string& model) {
    return EditsToModel(filter.models[0], model);
  };
  // Of two that are as near, a slip is more often at the end of a word.
  const std::string start = Lowercase(filter.models[0].substr(0, 2));
  const std::string& nearest = *std::ranges::min_element(models, {}, [&](const std::string& model) {
    return std::pair(edits(model), !Contains(' ' + Lowercase(model), ' ' + start));
  });
  absence.message += fmt::format(" The nearest is {}.", nearest);
  if (edits(nearest) <= 2) absence.slip = SlipOf(filter.models[0], nearest);
  return absence;
}

std::optional<Absence> AbsenceOfLabels(const PodNeeds& shape, const Ground& ground) {
  const NodeChoice& choice = *shape.pod.nodes;
  const auto is_met = [&](const NodeChoice& part) {
    return std::ranges::any_of(ground.sites, [&](const Site& site) {
      return part.Admits(site.index->name, site.node().meta.labels);
    });
  };
  if (is_met(choice)) return std::nullopt;
  std::vector<LabelRule> rules = choice.required;
  if (choice.terms.size() == 1) std::ranges::copy(choice.terms[0], std::back_inserter(rules));
  for (const LabelRule& rule : rules) {
    if (!is_met({{rule}})) return AbsenceOfLabel(rule, ground);
  }
  return Absence{Cause::kSelector, fmt::format("No node matches {}.", WordsOfChoice(shape))};
}

std::string WordsOfChoice(const PodNeeds& shape) {
  if (!shape.pod.node_name.empty()) return "its nodeName, " + Excerpt(shape.pod.node_name);
  if (!shape.claim_nodes.empty()) return "the node of its DRA claim, " + shape.claim_nodes[0];
  const auto words = [](const std::vector<LabelRule>& rules) {
    std::vector<std::string> all;
    std::ranges::transform(rules, std::back_inserter(all), WordsOfRule);
    return Join(all, ",");
  };
  const NodeChoice& choice = *shape.pod.nodes;
  std::vector<std::string> terms;
  std::ranges::transform(choice.terms, std::back_inserter(terms), words);
  std::vector<std::string> parts;
  if (!choice.required.empty()) parts.push_back("node selector " + Excerpt(words(choice.required)));
  if (!terms.empty()) parts.push_back("node affinity " + Excerpt(Join(terms, " or ")));
  return "its " + Join(parts, " and ");
}

}  // namespace xpuview::fit
