#include "kube/decode/json_stream.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/json_syntax.h"
#include "base/text.h"

namespace xpuview::kube {
namespace {

// Stands in for what a list's last fields follow.
constexpr std::string_view kBeforeTail = "{\"items\":[]";

// In runs of a fixed length, which compilers turn into vector code.
std::size_t CountLines(std::string_view text) {
  constexpr std::size_t kRun = 240;
  std::size_t lines = 0;
  for (; text.size() >= kRun; text.remove_prefix(kRun)) {
    const char* run = text.data();
    std::uint8_t in_run = 0;
    for (std::size_t i = 0; i < kRun; ++i) {
      in_run = static_cast<std::uint8_t>(in_run + (run[i] == '\n' ? 1 : 0));
    }
    lines += in_run;
  }
  return lines + std::count(text.begin(), text.end(), '\n');
}

// The length of the last line of `text`, which continues a line of `before` bytes.
std::size_t ColumnsAfter(std::string_view text, std::size_t lines, std::size_t before) {
  return lines == 0 ? before + text.size() : text.size() - text.rfind('\n') - 1;
}

}  // namespace

Status JsonStream::Feed(std::string_view chunk) {
  DropDecoded();
  buffer_.reserve(buffer_.size() + chunk.size() + JsonParser::kPadding);
  buffer_ += chunk;
  for (starved_ = false; !starved_ && at_ < buffer_.size();) {
    if (!scanner_.busy() && IsSpace(buffer_[at_])) {
      if (piece_ == at_ && place_ != Place::kInMembers) ++piece_;
      ++at_;
      if (++skipped_ > kMaxObjectBytes) return At(at_, ObjectTooLarge().value());
    } else if (place_ == Place::kBetweenDocuments) {
      RETURN_IF_ERROR(StepBetweenDocuments());
    } else if (place_ == Place::kInLog) {
      RETURN_IF_ERROR(StepInLog());
    } else if (place_ == Place::kInMembers) {
      RETURN_IF_ERROR(StepInMembers());
    } else {
      RETURN_IF_ERROR(StepInItems());
    }
    if (at_ - piece_ > kMaxObjectBytes) return Diagnose(ObjectTooLarge().value());
  }
  return {};
}

Status JsonStream::Finish() {
  if (place_ == Place::kBetweenDocuments && at_ == buffer_.size()) return {};
  const Failure cut = At(buffer_.size(), {.message = "the input is cut short here"});
  return place_ == Place::kInLog ? cut : FindFault().value_or(cut);
}

Status JsonStream::StepBetweenDocuments() {
  const std::string_view rest = std::string_view(buffer_).substr(at_);
  if (rest[0] == '{' || rest[0] == '[') {
    in_array_ = rest[0] == '[';
    past_items_ = items_key_ = false;
    place_ = in_array_ ? Place::kBeforeFirstItem : Place::kInMembers;
    ++at_;
    if (in_array_) piece_ = at_;
    return {};
  }
  // What joining files leaves between documents: a separator, a byte order mark, DOS's end mark.
  for (const std::string_view filler :
       {std::string_view("---"), kByteOrderMark, {"\x1A"}, kLogStart}) {
    if (rest.starts_with(filler)) {
      if (filler == kLogStart) place_ = Place::kInLog;
      piece_ = at_ += filler.size();
      return {};
    }
    if (filler.starts_with(rest)) starved_ = true;
  }
  if (starved_) return {};
  const std::string found = Excerpt(rest.substr(0, rest.find_first_of("\r\n")));
  return At(at_, {.message = fmt::format("expected a JSON object but found '{}'", found)});
}

Status JsonStream::StepInLog() {
  const std::size_t mark = buffer_.find(kLogEnd, at_);
  const std::size_t end = buffer_.find(" ====", mark);
  skipped_ = 0;
  if (end != std::string::npos) {
    piece_ = at_ = end + 5;
    place_ = Place::kBetweenDocuments;
    return {};
  }
  // Keeps as much as could be the start of the closing line.
  constexpr std::size_t kLongestClosingLine = 1024;
  if (buffer_.size() - at_ > kLongestClosingLine) at_ = buffer_.size() - kLongestClosingLine;
  piece_ = at_;
  starved_ = true;
  return {};
}

// The members are only walked here; the parser checks them when their piece is complete.
Status JsonStream::StepInMembers() {
  const char next = scanner_.busy() ? '\0' : buffer_[at_];
  if (next == ',' || next == ':') {
    items_key_ = items_key_ && next == ':';
    ++at_;
    return {};
  }
  if (next == '}' || next == ']') {
    ++at_;
    return CloseDocument();
  }
  if (next == '[' && items_key_) {
    ++at_;
    ASSIGN_OR_RETURN(const Json head, ParsePiece(past_items_ ? kBeforeTail : "", "]}"));
    handler_.ListFields(head);
    piece_ = at_;
    place_ = Place::kBeforeFirstItem;
    return {};
  }
  RETURN_IF_ERROR(ScanValue());
  items_key_ = std::string_view(buffer_).substr(token_, at_ - token_) == "\"items\"";
  return {};
}

Status JsonStream::StepInItems() {
  const char next = scanner_.busy() ? '\0' : buffer_[at_];
  if (next == ']' && place_ != Place::kBeforeItem) return CloseItems();
  if (place_ == Place::kAfterItem) {
    if (next != ',') return At(at_, {.message = "expected ',' or ']' after an item"});
    piece_ = ++at_;
    place_ = Place::kBeforeItem;
    return {};
  }
  // An element of a bare array may be a whole list, as `jq --slurp` makes them.
  if (in_array_ && next == '{') {
    in_array_ = past_items_ = false;
    in_element_ = true;
    place_ = Place::kInMembers;
    ++at_;
    return {};
  }
  RETURN_IF_ERROR(ScanValue());
  if (starved_) return {};
  ASSIGN_OR_RETURN(const Json item, ParsePiece("", ""));
  RETURN_IF_ERROR(Located(handler_.Item(item)));
  piece_ = at_;
  place_ = Place::kAfterItem;
  return {};
}

Status JsonStream::ScanValue() {
  if (!scanner_.busy()) token_ = at_;
  skipped_ = 0;
  const ValueScanner::Outcome outcome = scanner_.Scan(buffer_, at_);
  starved_ = outcome == ValueScanner::Outcome::kNeedsMore;
  if (outcome != ValueScanner::Outcome::kTooDeep) return {};
  return Diagnose(NestedTooDeep().value());
}

Status JsonStream::CloseDocument() {
  ASSIGN_OR_RETURN(const Json fields, ParsePiece(past_items_ ? kBeforeTail : "", ""));
  if (past_items_) handler_.ListFields(fields);
  RETURN_IF_ERROR(Located(past_items_   ? handler_.EndList(true)
                          : in_element_ ? handler_.Item(fields)
                                        : handler_.Document(fields)));
  piece_ = at_;
  items_key_ = false;
  in_array_ = std::exchange(in_element_, false);
  place_ = in_array_ ? Place::kAfterItem : Place::kBetweenDocuments;
  return {};
}

Status JsonStream::CloseItems() {
  piece_ = ++at_;
  past_items_ = true;
  items_key_ = false;
  place_ = in_array_ ? Place::kBetweenDocuments : Place::kInMembers;
  return in_array_ ? Located(handler_.EndList(true)) : Status();
}

Result<Json> JsonStream::ParsePiece(std::string_view before, std::string_view after) {
  const std::string_view piece = std::string_view(buffer_).substr(piece_, at_ - piece_);
  if (piece.size() > kMaxObjectBytes) return At(piece_, ObjectTooLarge().value());
  Result<Json> parsed = before.empty() && after.empty()
                            ? parser_.ParsePadded(piece)
                            : parser_.Parse(fmt::format("{}{}{}", before, piece, after));
  if (!parsed) return Diagnose(parsed.error());
  return parsed;
}

std::optional<Failure> JsonStream::FindFault() const {
  const std::string_view before = place_ == Place::kInMembers && past_items_ ? kBeforeTail : "";
  const std::string text = std::string(before) + buffer_.substr(piece_);
  const std::optional<SyntaxFault> fault = FindSyntaxFault(text);
  if (!fault || fault->offset == text.size()) return std::nullopt;
  return At(piece_ + fault->offset - before.size(), {.message = "not JSON: " + fault->problem});
}

Failure JsonStream::Diagnose(const Error& otherwise) const {
  return FindFault().value_or(At(piece_, otherwise));
}

Failure JsonStream::At(std::size_t offset, const Error& error) const {
  const std::string_view before = std::string_view(buffer_).substr(0, offset);
  const std::size_t lines = CountLines(before);
  return Within(fmt::format("line {}, column {}", dropped_lines_ + lines + 1,
                            ColumnsAfter(before, lines, dropped_columns_) + 1),
                error);
}

Status JsonStream::Located(Status status) const {
  return status ? status : At(piece_, status.error());
}

void JsonStream::DropDecoded() {
  const std::string_view decoded = std::string_view(buffer_).substr(0, piece_);
  const std::size_t lines = CountLines(decoded);
  dropped_lines_ += lines;
  dropped_columns_ = ColumnsAfter(decoded, lines, dropped_columns_);
  buffer_.erase(0, piece_);
  at_ -= piece_;
  token_ -= std::min(token_, piece_);
  piece_ = 0;
}

}  // namespace xpuview::kube
