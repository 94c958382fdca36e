#include "kube/decode/decode.h"

namespace xpuview::kube {
namespace {

std::vector<LabelRule> DecodeTerm(const Field& term) {
  std::vector<LabelRule> rules;
  term.ForEachField([&](const Field& field) {
    if (!field.Is(1, "matchExpressions") && !field.Is(2, "matchFields")) return;
    field.ForEachElement([&](const Field& rule) { rules.push_back(DecodeRule(rule)); });
  });
  // An empty term matches no node.
  if (rules.empty()) rules.push_back({std::string(kNameField), "DoesNotExist"});
  return rules;
}

NodeChoice DecodeAffinity(const Field& affinity) {
  NodeChoice choice;
  affinity.ForEachField([&](const Field& field) {
    if (!field.Is(1, "nodeAffinity")) return;
    field.ForEachField([&](const Field& part) {
      if (part.Is(1, "requiredDuringSchedulingIgnoredDuringExecution")) {
        choice = DecodeNodeSelector(part);
      }
    });
  });
  return choice;
}

}  // namespace

LabelRule DecodeRule(const Field& requirement) {
  LabelRule rule;
  requirement.ForEachField([&](const Field& field) {
    if (field.Is(1, "key")) rule.key = field.Text();
    if (field.Is(2, "operator")) rule.op = field.Text();
    if (field.Is(3, "values")) field.ReadTexts(rule.values);
  });
  return rule;
}

std::vector<LabelRule> RulesOfLabels(std::vector<StringMap::Entry> labels) {
  const StringMap sorted(std::move(labels));
  std::vector<LabelRule> rules;
  for (const auto& [key, value] : sorted.Entries()) {
    rules.push_back({std::string(key), "In", {std::string(value)}});
  }
  return rules;
}

NodeChoice DecodeNodeSelector(const Field& selector) {
  NodeChoice choice;
  selector.ForEachField([&](const Field& field) {
    if (!field.Is(1, "nodeSelectorTerms")) return;
    field.ForEachElement([&](const Field& term) { choice.terms.push_back(DecodeTerm(term)); });
  });
  return choice;
}

NodeChoice DecodeNodeChoice(const Field& pod_spec) {
  NodeChoice choice;
  std::vector<StringMap::Entry> selector;
  pod_spec.ForEachField([&](const Field& field) {
    if (field.Is(18, "affinity")) choice = DecodeAffinity(field);
    if (field.Is(7, "nodeSelector")) field.ReadTexts(selector);
  });
  choice.required = RulesOfLabels(std::move(selector));
  return choice;
}

}  // namespace xpuview::kube
