#include "cli/parse.h"

#include <getopt.h>

#include <algorithm>

#include "base/text.h"

namespace xpuview::cli {
namespace {

constexpr int kWord = 1;
constexpr int kFirstLongFlag = 256;

// The flags in getopt_long's terms.
struct Grammar {
  std::string letters = "-:";  // Words come in order, and errors are ours to print.
  std::vector<option> names;

  Grammar() {
    for (const Flag& flag : command::Flags()) {
      if (flag.letter != 0) letters.append(1, flag.letter).append(flag.value.empty() ? "" : ":");
      names.push_back({flag.name, flag.value.empty() ? optional_argument : required_argument,
                       nullptr, kFirstLongFlag + static_cast<int>(names.size())});
    }
    names.push_back({});
  }
};

// getopt_long does not know `-o=json`.
std::string Respell(const std::string& word) {
  const Flag* flag =
      word.size() > 2 && word[2] == '=' ? command::FindFlag(word.substr(0, 2)) : nullptr;
  return flag != nullptr ? fmt::format("--{}{}", flag->name, word.substr(2)) : word;
}

// Stores the flags and the words, and returns which flags there were.
Result<std::vector<const Flag*>> Scan(std::vector<std::string> arguments, Options& options) {
  static const Grammar kGrammar;
  arguments.insert(arguments.begin(), "xpuview");
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  const int count = static_cast<int>(arguments.size());

  std::vector<const Flag*> given;
  for (optind = 0; std::max(optind, 1) < count;) {
    const int at = std::max(optind, 1);
    if (std::string respelt = Respell(arguments[at]); respelt != arguments[at]) {
      arguments[at] = std::move(respelt);
      words[at] = arguments[at].data();
    }
    const int code =
        getopt_long(count, words.data(), kGrammar.letters.c_str(), kGrammar.names.data(), nullptr);
    if (code == -1) break;
    if (code == kWord) {
      options.names.emplace_back(optarg);
      continue;
    }
    const bool is_long = arguments[at].starts_with("--");
    const std::string spelling =
        is_long ? arguments[at].substr(0, arguments[at].find('='))
                : std::string{'-', static_cast<char>(code == '?' || code == ':' ? optopt : code)};
    // Looked up again to refuse abbreviations, whose meaning a later flag would change.
    const Flag* flag = command::FindFlag(spelling);
    if (flag == nullptr || code == '?') {
      return FailAs(ErrorKind::kUsage, "there is no flag {}", Excerpt(spelling));
    }
    if (code == ':') {
      return FailAs(ErrorKind::kUsage, "{} needs a value: {}", spelling, flag->value);
    }
    // As from a variable that is not set. To go on would be to use another ledger.
    if (flag->name == std::string_view("db") && *optarg == '\0') {
      return FailAs(ErrorKind::kUsage, "--db is empty; it needs a file or a URL");
    }
    RETURN_IF_ERROR(Store(*flag, optarg != nullptr ? optarg : "true", options));
    given.push_back(flag);
  }
  options.names.insert(options.names.end(), arguments.begin() + std::max(optind, 1),
                       arguments.end());
  return given;
}

Failure NoSuchCommand(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const Command& command : Commands()) names.emplace_back(command.name);
  return FailAs(ErrorKind::kUsage, "there is no command '{}'. The commands are: {}",
                Excerpt(Join(words, " ")), Join(names, ", "));
}

}  // namespace

Result<Invocation> Parse(std::vector<std::string> arguments) {
  Invocation call;
  ASSIGN_OR_RETURN(const std::vector<const Flag*> given, Scan(std::move(arguments), call.options));
  call.options.repeats_context = std::ranges::count(given, command::FindFlag("--context")) > 1;
  const std::vector<std::string>& names = call.options.names;
  call.command = TakeCommand(call.options.names);
  if (call.options.help || (call.command == nullptr && names.empty())) return call;
  if (call.command == nullptr) return NoSuchCommand(names);
  for (const Flag* flag : given) {
    // The source is a setting of the whole tool, as in an alias, so it never does harm.
    if (((call.command->groups | command::kSourceGroup | command::kMetricsGroup |
          command::kConnectionGroup) &
         flag->group) == 0) {
      return FailAs(ErrorKind::kUsage, "`{}` has no flag --{}", call.command->name, flag->name);
    }
  }
  if (call.command->arguments.empty() && !names.empty()) {
    return FailAs(ErrorKind::kUsage, "`{}` takes no arguments", call.command->name);
  }
  return call;
}

}  // namespace xpuview::cli
