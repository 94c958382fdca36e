#include "model/selector.h"

#include <algorithm>

#include "base/text.h"

namespace xpuview {
namespace {

bool IsValueCharacter(char c) {
  return IsLetter(c) || IsDigit(c) || c == '-' || c == '_' || c == '.';
}

std::string_view TakeKey(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && (IsValueCharacter(text[length]) || text[length] == '/')) ++length;
  const std::string_view key = text.substr(0, length);
  text = Trim(text.substr(length));
  return key;
}

// Splits at the commas that are outside parentheses.
std::vector<std::string_view> SplitTerms(std::string_view text) {
  std::vector<std::string_view> terms;
  std::size_t start = 0;
  bool in_set = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == ')') in_set = text[i] == '(';
    if (text[i] != ',' || in_set) continue;
    terms.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  terms.push_back(text.substr(start));
  return terms;
}

}  // namespace

Selector::Selector(std::vector<LabelRule> rules) : terms_(std::move(rules)) {
  std::vector<std::string> pieces;
  for (const auto& [key, op, values] : terms_) {
    const std::string list = Join(values, ",");
    if (op == "In" || op == "NotIn") {
      pieces.push_back(fmt::format("{} {} ({})", key, Lowercase(op), list));
    }
    if (op == "Gt" || op == "Lt") {
      pieces.push_back(fmt::format("{}{}{}", key, op == "Gt" ? '>' : '<', list));
    }
    if (op == "Exists" || op == "DoesNotExist") pieces.push_back(op == "Exists" ? key : '!' + key);
  }
  text_ = Join(pieces, ",");
}

Result<Selector> Selector::Parse(std::string_view text) {
  Selector selector;
  selector.text_ = Trim(text);
  if (selector.text_.empty()) return selector;
  for (const std::string_view piece : SplitTerms(text)) {
    Result<LabelRule> term = ParseTerm(Trim(piece));
    if (!term) {
      return FailAs(ErrorKind::kUsage,
                    "bad label selector '{}': {}. Write it like app=train,tier!=dev,zone in (a,b)",
                    Excerpt(Trim(piece)), term.error().message);
    }
    selector.terms_.push_back(std::move(*term));
  }
  return selector;
}

Result<LabelRule> Selector::ParseTerm(std::string_view text) {
  const bool negated = ConsumePrefix(text, "!");
  text = Trim(text);
  LabelRule term{.key = std::string(TakeKey(text))};
  if (term.key.empty()) return Fail("a label name is missing");
  if (text.empty()) {
    term.op = negated ? "DoesNotExist" : "Exists";
    return term;
  }
  if (negated) return Fail("'!' goes before a name alone");

  const bool is_set = text.starts_with("in") || text.starts_with("notin");
  if (ConsumePrefix(text, "!=") || ConsumePrefix(text, "notin")) {
    term.op = "NotIn";
  } else if (ConsumePrefix(text, "==") || ConsumePrefix(text, "=") || ConsumePrefix(text, "in")) {
    term.op = "In";
  } else if (ConsumePrefix(text, ">")) {
    term.op = "Gt";
  } else if (ConsumePrefix(text, "<")) {
    term.op = "Lt";
  } else {
    return Fail("expected =, !=, in, notin, > or < after the name");
  }
  text = Trim(text);
  if (is_set && !(ConsumePrefix(text, "(") && ConsumeSuffix(text, ")"))) {
    return Fail("the values go in parentheses");
  }
  for (const std::string_view piece : Split(text, ',')) {
    const std::string_view value = Trim(piece);
    if (!std::all_of(value.begin(), value.end(), IsValueCharacter)) {
      return Fail("a value has only letters, digits, '-', '_' and '.'");
    }
    term.values.emplace_back(value);
  }
  if ((term.op == "Gt" || term.op == "Lt") && !ParseInt(text)) {
    return Fail("> and < compare whole numbers");
  }
  return term;
}

bool Selector::Matches(const StringMap& labels) const {
  return std::all_of(terms_.begin(), terms_.end(),
                     [&](const LabelRule& term) { return term.Admits(labels.Find(term.key)); });
}

bool LabelRule::Admits(std::optional<std::string_view> value) const {
  const bool listed = value && std::find(values.begin(), values.end(), *value) != values.end();
  if (op == "In") return listed;
  if (op == "NotIn") return !listed;
  if (op == "Exists") return value.has_value();
  if (op == "DoesNotExist") return !value;
  const std::optional<std::int64_t> number = ParseInt(value.value_or(""));
  const std::optional<std::int64_t> limit = values.empty() ? std::nullopt : ParseInt(values[0]);
  return number && limit && ((op == "Gt" && number > limit) || (op == "Lt" && number < limit));
}

bool NodeChoice::Admits(std::string_view node_name, const StringMap& labels) const {
  const auto passes = [&](const LabelRule& rule) {
    return rule.Admits(rule.key == kNameField ? node_name : labels.Find(rule.key));
  };
  const auto passes_all = [&](const std::vector<LabelRule>& rules) {
    return std::all_of(rules.begin(), rules.end(), passes);
  };
  return passes_all(required) &&
         (terms.empty() || std::any_of(terms.begin(), terms.end(), passes_all));
}

std::string NodeChoice::SoleNode() const {
  if (terms.size() != 1) return {};
  for (const LabelRule& rule : terms[0]) {
    const bool is_name = rule.key == kNameField || rule.key == "kubernetes.io/hostname";
    if (is_name && rule.op == "In" && rule.values.size() == 1) return rule.values[0];
  }
  return {};
}

}  // namespace xpuview
