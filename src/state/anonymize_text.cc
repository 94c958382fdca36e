#include "state/anonymize_text.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_syntax.h"
#include "base/text.h"
#include "scheme/fault_grades.h"
#include "scheme/fault_signs.h"

namespace xpuview::state {
namespace {

// Each list has its words between spaces. The terms are in lower case.
constexpr std::string_view kTerms =
    " a all amd ascend b c cardnetworkunhealthy cardunhealthy core counter counters cpu device "
    "dvpp e f false fault freerestartnpu g gb gfx gi gpu group hami healthy ipro k ki m "
    "manuallyseparatenpu me mi mig mps n ndvpp networkunhealthy neuron nm node nodeunhealthy "
    "nothandlefault npu null nv nvidia p partition phb pix preseparatenpu psb pxb recovering "
    "restartbusiness restartnpu restartrequest separatenpu set subhealthfault sys t tpu true "
    "unhealthy v vfio vir vpro x ";
constexpr std::string_view kKeys =
    " DeviceInfo DeviceList UUID capacity count devcore devices devmem fault_handling fault_type "
    "fault_code fault_level fault_time_and_level_map "
    "gpuInstanceID gpuUUID health id index memory minor mode model npu_name numa profile profiles "
    "resources temp "
    "totalCompute totalDevCount totalVRam type uuid koordinator.sh/gpu koordinator.sh/gpu-core "
    "koordinator.sh/gpu-memory koordinator.sh/gpu-memory-ratio ";
constexpr std::string_view kIdKeys = " id UUID uuid gpuUUID ";
constexpr std::size_t kLongestNumber = 7;

bool IsAmong(std::string_view word, std::string_view list) {
  return !word.empty() && !Contains(word, " ") && Contains(list, ' ' + std::string(word) + ' ');
}

bool IsAddress(std::string_view word) {
  const std::vector<std::string_view> parts = Split(word, '.');
  return parts.size() == 4 && std::all_of(parts.begin(), parts.end(),
                                          [](std::string_view part) { return ParseInt(part); });
}

bool IsHarmless(std::string_view word) {
  constexpr int kMostNumbers = 7;
  int numbers = 0;
  while (!word.empty()) {
    const bool of_digits = IsDigit(word[0]);
    const auto size = static_cast<std::size_t>(
        std::find_if_not(word.begin(), word.end(), of_digits ? IsDigit : IsLetter) - word.begin());
    const bool fits = size == 0   ? Contains("-_.+", word.substr(0, 1))
                      : of_digits ? size <= kLongestNumber && ++numbers <= kMostNumbers
                                  : IsAmong(Lowercase(word.substr(0, size)), kTerms);
    if (!fits) return false;
    word.remove_prefix(std::max<std::size_t>(1, size));
  }
  return true;
}

// Converts each piece between `separators`, which stay.
std::string EachPiece(std::string_view text, std::string_view separators,
                      FunctionRef<std::string(std::string_view)> convert) {
  std::string out;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    out += convert(text.substr(0, end));
    if (end == std::string_view::npos) return out;
    out += text[end];
    text.remove_prefix(end + 1);
  }
}

std::string Words(std::string_view text, Aliases& aliases) {
  return EachPiece(text, ",:;[] \t\r\n",
                   [&](std::string_view word) { return HiddenWord(word, aliases); });
}

// One of HAMi's or Volcano's, which starts with the card's ID.
std::string Entry(std::string_view entry, Aliases& aliases) {
  const std::vector<std::string_view> fields = Split(entry, ',');
  const std::size_t count = fields.size();
  const std::size_t model = count == 7 || count == 9 ? 4 : count == 5 || count == 6 ? 3 : 0;
  const bool has_model =
      model > 0 &&
      std::all_of(fields.begin() + 1, fields.begin() + static_cast<std::ptrdiff_t>(model),
                  [](std::string_view field) { return ParseInt(field); });
  const std::string_view id = fields[0].substr(0, fields[0].find('['));
  std::string out = aliases.Id(id) + Words(fields[0].substr(id.size()), aliases);
  for (std::size_t i = 1; i < count; ++i) {
    out += ',';
    out += has_model && i == model && !LooksLikeId(fields[i]) ? std::string(fields[i])
                                                              : Words(fields[i], aliases);
  }
  return out;
}

std::string Key(std::string_view key, Aliases& aliases) {
  constexpr std::string_view kAscend = "huawei.com/";
  if (IsAmong(key, kKeys)) return std::string(key);
  const std::string domain(ConsumePrefix(key, kAscend) ? kAscend : "");
  return domain + HiddenWord(key, aliases);
}

// Huawei's have eight digits, and name nobody.
std::string FaultCode(std::string_view code, Aliases& aliases) {
  constexpr std::size_t kDigits = 8;
  const bool is_code = code.size() <= kDigits &&
                       code.find_first_not_of("0123456789ABCDEFabcdef") == std::string_view::npos;
  return is_code ? std::string(code) : HiddenWord(code, aliases);
}

void AppendJson(std::string& out, std::string_view key, Json value, bool of_card,
                Aliases& aliases) {
  if (value.IsArray() || value.IsObject()) {
    const bool is_card = !value["id"].IsNull() || !value["uuid"].IsNull();
    std::string_view separator;
    out += value.IsArray() ? '[' : '{';
    value.ForEachElement([&](Json element) {
      out += std::exchange(separator, ",");
      AppendJson(out, "", element, false, aliases);
    });
    value.ForEachMember([&](std::string_view name, Json member) {
      out += std::exchange(separator, ",");
      AppendJsonString(
          out, key == "fault_time_and_level_map" ? FaultCode(name, aliases) : Key(name, aliases));
      out += ':';
      AppendJson(out, name, member, is_card, aliases);
    });
    out += value.IsArray() ? ']' : '}';
    return;
  }
  const std::optional<std::string_view> text = value.AsString();
  const bool is_bytes = key == "koordinator.sh/gpu-memory" && value.AsInt();
  if (!text || is_bytes) {
    const std::string spelt = value.Serialize();
    out += is_bytes || std::min(spelt.find('.'), spelt.size()) <= kLongestNumber ? spelt : "0";
  } else if (IsAmong(key, kIdKeys)) {
    AppendJsonString(out, aliases.Id(*text));
  } else if (key == "fault_code") {
    AppendJsonString(out, EachPiece(*text, ",", [&](std::string_view code) {
                       return FaultCode(code, aliases);
                     }));
  } else if (of_card && (key == "type" || key == "model")) {
    AppendJsonString(out, *text);
  } else {
    // Ascend's faults are JSON in a string.
    AppendJsonString(
        out, key.ends_with("-Fault") ? HiddenRecord("", *text, aliases) : Words(*text, aliases));
  }
}

}  // namespace

std::string PlainReason(const std::string& reason) {
  const bool is_plain =
      reason.empty() || (reason[0] >= 'A' && reason[0] <= 'Z' &&
                         std::all_of(reason.begin(), reason.end(), [](char c) {
                           return IsLetter(c) || IsDigit(c) || c == ':' || c == '/';
                         }));
  return is_plain ? reason : "Other";
}

bool LooksLikeId(std::string_view word) {
  constexpr int kShortestId = 12;
  int run = 0;
  for (const char c : Lowercase(word)) {
    if (c != '-') run = IsDigit(c) || (c >= 'a' && c <= 'f') ? run + 1 : 0;
    if (run >= kShortestId) return true;
  }
  return false;
}

std::string HiddenWord(std::string_view word, Aliases& aliases) {
  if (IsAddress(word)) return aliases.Address(word);
  const bool is_fraction = word.starts_with("0.") && ParseDouble(word);
  if (is_fraction) return std::string(word);
  if (LooksLikeId(word) || word.starts_with("GPU-") || word.starts_with("MIG-")) {
    return aliases.Id(word);
  }
  if (IsHarmless(word)) return std::string(word);
  if (aliases.IsNode(word)) return aliases.Node(word);

  // A renamed device still has its chip and replica.
  constexpr std::size_t kLongestIndex = 3;
  std::string_view stem = word;
  for (int i = 0; i < 2; ++i) {
    const std::size_t dash = stem.rfind('-');
    if (dash == 0 || dash == std::string_view::npos) break;
    const std::string_view number = stem.substr(dash + 1);
    if (number.size() <= kLongestIndex && ParseInt(number)) stem = stem.substr(0, dash);
  }
  return aliases.Letters(stem) + std::string(word.substr(stem.size()));
}

std::string HiddenRecord(std::string_view key, std::string_view text, Aliases& aliases) {
  text = Trim(text);
  if (text.starts_with('[') || text.starts_with('{')) {
    JsonParser parser;
    const Result<Json> record = parser.Parse(text);
    if (!record) return "{unreadable";
    std::string out;
    AppendJson(out, "", *record, false, aliases);
    return out;
  }
  if (key == "hami.io/device-cordon") {
    return EachPiece(text, ",", [&](std::string_view id) { return aliases.Id(Trim(id)); });
  }
  if (!Contains(key, "register") && !key.ends_with("-allocated") && !key.ends_with("-ids-new")) {
    return Words(text, aliases);
  }
  return EachPiece(text, ":;", [&](std::string_view entry) { return Entry(entry, aliases); });
}

void HideTrouble(Trouble& trouble, Aliases& aliases) {
  std::vector<std::string> words;
  for (const std::string& xid :
       scheme::XidsIn(trouble.type + ' ' + trouble.reason + ' ' + trouble.message)) {
    words.push_back("Xid " + xid);
  }
  for (const std::string& uuid : scheme::UuidsIn(trouble.message)) {
    words.push_back(aliases.Id(uuid));
  }
  trouble.message = Join(words, ", ");
  trouble.reason.clear();
  if (!scheme::IsCommonCondition(trouble.type)) {
    trouble.type =
        (scheme::NamesAccelerator(trouble.type) ? "gpu-" : "") + aliases.Name(trouble.type);
  }
}

}  // namespace xpuview::state
