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

Result<Selector> Selector::Parse(std::string_view text) {
  Selector selector;
  selector.text_ = Trim(text);
  if (selector.text_.empty()) return selector;
  for (const std::string_view piece : SplitTerms(text)) {
    Result<Term> term = ParseTerm(Trim(piece));
    if (!term) {
      return FailAs(ErrorKind::kUsage,
                    "bad label selector '{}': {}. Write it like app=train,tier!=dev,zone in (a,b)",
                    Excerpt(Trim(piece)), term.error().message);
    }
    selector.terms_.push_back(std::move(*term));
  }
  return selector;
}

Result<Selector::Term> Selector::ParseTerm(std::string_view text) {
  const bool negated = ConsumePrefix(text, "!");
  text = Trim(text);
  Term term{.key = std::string(TakeKey(text))};
  if (term.key.empty()) return Fail("a label name is missing");
  if (text.empty()) {
    term.op = negated ? Operator::kAbsent : Operator::kExists;
    return term;
  }
  if (negated) return Fail("'!' goes before a name alone");

  const bool is_set = text.starts_with("in") || text.starts_with("notin");
  if (ConsumePrefix(text, "!=") || ConsumePrefix(text, "notin")) {
    term.op = Operator::kNotIn;
  } else if (ConsumePrefix(text, "==") || ConsumePrefix(text, "=") || ConsumePrefix(text, "in")) {
    term.op = Operator::kIn;
  } else if (ConsumePrefix(text, ">")) {
    term.op = Operator::kGreater;
  } else if (ConsumePrefix(text, "<")) {
    term.op = Operator::kLess;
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
  if ((term.op == Operator::kGreater || term.op == Operator::kLess) && !ParseInt(text)) {
    return Fail("> and < compare whole numbers");
  }
  return term;
}

bool Selector::Matches(const StringMap& labels) const {
  return std::all_of(terms_.begin(), terms_.end(),
                     [&](const Term& term) { return Matches(term, labels); });
}

bool Selector::Matches(const Term& term, const StringMap& labels) {
  const std::optional<std::string_view> value = labels.Find(term.key);
  const bool listed =
      value && std::find(term.values.begin(), term.values.end(), *value) != term.values.end();
  const std::optional<std::int64_t> number = ParseInt(value.value_or(""));
  switch (term.op) {
    case Operator::kIn:
      return listed;
    case Operator::kNotIn:
      return !listed;
    case Operator::kExists:
      return value.has_value();
    case Operator::kAbsent:
      return !value;
    case Operator::kGreater:
      return number && number > ParseInt(term.values.front());
    case Operator::kLess:
      return number && number < ParseInt(term.values.front());
  }
  return false;
}

}  // namespace xpuview
