#include "kube/file/yaml_stream.h"

#include <yaml.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <vector>

#include "base/json_syntax.h"
#include "base/text.h"
#include "kube/decode/stream.h"

namespace xpuview::kube {
namespace {

std::string_view View(const yaml_char_t* text, std::size_t size) {
  return {reinterpret_cast<const char*>(text), size};
}

std::string Name(const yaml_char_t* anchor) { return reinterpret_cast<const char*>(anchor); }

// Whether JSON spells this number the same way and keeps it exact.
bool IsPlainInteger(std::string_view text) {
  ConsumePrefix(text, "-");
  return !text.empty() && text.size() < 16 && text[0] != '0' &&
         std::all_of(text.begin(), text.end(), IsDigit);
}

// libyaml's events, one at a time.
class Events {
 public:
  explicit Events(ByteSource& source) : source_(source) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input(&parser_, Read, this);
  }
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;

  Status Advance() {
    yaml_event_delete(&event_);
    since_event_ = 0;
    if (yaml_parser_parse(&parser_, &event_) != 0) return {};
    if (read_error_) return At(parser_.mark, *read_error_);
    // The reader checks characters ahead of the parser, and knows only their offset.
    if (parser_.error == YAML_READER_ERROR) {
      return Fail("byte {}: not YAML: {}", parser_.problem_offset, parser_.problem);
    }
    std::string problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.context != nullptr) {
      problem += fmt::format(" {} from line {}", parser_.context, parser_.context_mark.line + 1);
    }
    return At(parser_.problem_mark, {.message = "not YAML: " + problem});
  }

  const yaml_event_t* operator->() const { return &event_; }

  static Failure At(const yaml_mark_t& mark, const Error& error) {
    return Within(fmt::format("line {}, column {}", mark.line + 1, mark.column + 1), error);
  }

 private:
  static int Read(void* context, unsigned char* buffer, std::size_t room, std::size_t* size) {
    auto& self = *static_cast<Events*>(context);
    // libyaml buffers a whole scalar before it reports one.
    Result<std::string_view> chunk = self.since_event_ > kMaxObjectBytes ? ObjectTooLarge()
                                     : self.unread_.empty()              ? self.source_.Next()
                                                                         : self.unread_;
    if (!chunk) {
      self.read_error_ = chunk.error();
      return 0;
    }
    *size = chunk->copy(reinterpret_cast<char*>(buffer), room);
    self.unread_ = chunk->substr(*size);
    self.since_event_ += *size;
    return 1;
  }

  ByteSource& source_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::string_view unread_;
  std::size_t since_event_ = 0;
  std::optional<Error> read_error_;
};

// Each method starts on the first event of its part and ends on the last.
class Converter {
 public:
  Converter(ByteSource& source, DocumentHandler& handler) : event_(source), handler_(handler) {}

  Status Run() {
    do {
      RETURN_IF_ERROR(event_.Advance());
      if (event_->type != YAML_DOCUMENT_START_EVENT) continue;
      RETURN_IF_ERROR(event_.Advance());
      RETURN_IF_ERROR(Root());
    } while (event_->type != YAML_STREAM_END_EVENT);
    return {};
  }

 private:
  Status Root() {
    if (event_->type == YAML_MAPPING_START_EVENT) return RootMapping();
    if (event_->type == YAML_SEQUENCE_START_EVENT) {
      RETURN_IF_ERROR(Items());
      return Located(event_->start_mark, handler_.EndList(/*closed=*/true));
    }
    std::string text;
    const yaml_mark_t start = event_->start_mark;
    RETURN_IF_ERROR(Value(text, 0));
    ASSIGN_OR_RETURN(const Json scalar, Parse(text));
    return Located(start, handler_.Document(scalar));
  }

  // Files joined without `---` make one mapping whose keys repeat. Each repeat starts a document.
  Status RootMapping() {
    RETURN_IF_ERROR(event_.Advance());
    while (event_->type != YAML_MAPPING_END_EVENT) RETURN_IF_ERROR(RootDocument());
    return {};
  }

  Status RootDocument() {
    const yaml_mark_t start = event_->start_mark;
    std::set<std::string, std::less<>> keys;
    std::string fields = "{";
    std::string merged;
    bool is_list = false;
    while (event_->type != YAML_MAPPING_END_EVENT) {
      ASSIGN_OR_RETURN(const std::string_view key, Key());
      const auto [stored, is_new] = keys.emplace(key);
      if (!is_new) break;
      RETURN_IF_ERROR(event_.Advance());
      if (*stored == "items" && event_->type == YAML_SEQUENCE_START_EVENT) {
        ASSIGN_OR_RETURN(const Json head, Parse(fields + '}'));
        handler_.ListFields(head);
        RETURN_IF_ERROR(Items());
        is_list = true;
      } else {
        RETURN_IF_ERROR(Value(StartMember(*stored, fields, merged), 1));
      }
      RETURN_IF_ERROR(event_.Advance());
    }
    RETURN_IF_ERROR(CloseMapping(fields, 0, merged));
    ASSIGN_OR_RETURN(const Json document, Parse(fields));
    if (!is_list) return Located(start, handler_.Document(document));
    handler_.ListFields(document);
    return Located(event_->start_mark, handler_.EndList(/*closed=*/false));
  }

  Status Items() {
    RETURN_IF_ERROR(event_.Advance());
    while (event_->type != YAML_SEQUENCE_END_EVENT) {
      const yaml_mark_t start = event_->start_mark;
      item_.clear();
      RETURN_IF_ERROR(Value(item_, 1));
      ASSIGN_OR_RETURN(const Json item, Parse(item_));
      RETURN_IF_ERROR(Located(start, handler_.Item(item)));
      RETURN_IF_ERROR(event_.Advance());
    }
    return {};
  }

  Status Value(std::string& out, std::size_t depth) {
    if (depth > kMaxNesting) return Here(NestedTooDeep());
    const std::size_t start = out.size();
    // Every event that can have an anchor has it as its first member.
    const yaml_char_t* anchor = event_->data.alias.anchor;
    const bool defines = anchor != nullptr && event_->type != YAML_ALIAS_EVENT;
    const std::string name = anchor != nullptr ? Name(anchor) : std::string();

    if (event_->type == YAML_SCALAR_EVENT) {
      Scalar(out);
    } else if (event_->type == YAML_MAPPING_START_EVENT) {
      RETURN_IF_ERROR(Mapping(out, depth));
    } else if (event_->type == YAML_SEQUENCE_START_EVENT) {
      RETURN_IF_ERROR(Sequence(out, depth));
    } else {
      const auto found = anchors_.find(name);
      if (found == anchors_.end()) return Here(Fail("no anchor is named '{}'", Excerpt(name)));
      RETURN_IF_ERROR(ChargeAlias(found->second.size()));
      out += found->second;
    }
    if (out.size() > kMaxObjectBytes) return Here(ObjectTooLarge());
    if (defines) {
      RETURN_IF_ERROR(ChargeAlias(name.size() + out.size() - start));
      anchors_[name] = out.substr(start);
    }
    return {};
  }

  void Scalar(std::string& out) const {
    const auto& scalar = event_->data.scalar;
    const std::string_view text = View(scalar.value, scalar.length);
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.tag == nullptr) {
      if (text.empty() || text == "null" || text == "~" || text == "Null" || text == "NULL") {
        out += "null";
        return;
      }
      if (text == "true" || text == "false" || text == "0" || IsPlainInteger(text)) {
        out += text;
        return;
      }
    }
    AppendJsonString(out, text);
  }

  Status Sequence(std::string& out, std::size_t depth) {
    out += '[';
    RETURN_IF_ERROR(event_.Advance());
    for (bool first = true; event_->type != YAML_SEQUENCE_END_EVENT; first = false) {
      if (!first) out += ',';
      RETURN_IF_ERROR(Value(out, depth + 1));
      RETURN_IF_ERROR(event_.Advance());
    }
    out += ']';
    return {};
  }

  Status Mapping(std::string& out, std::size_t depth) {
    const std::size_t start = out.size();
    std::string merged;
    out += '{';
    RETURN_IF_ERROR(event_.Advance());
    while (event_->type != YAML_MAPPING_END_EVENT) {
      ASSIGN_OR_RETURN(const std::string_view key, Key());
      std::string& target = StartMember(key, out, merged);
      RETURN_IF_ERROR(event_.Advance());
      RETURN_IF_ERROR(Value(target, depth + 1));
      RETURN_IF_ERROR(event_.Advance());
    }
    return CloseMapping(out, start, merged);
  }

  Result<std::string_view> Key() const {
    if (event_->type != YAML_SCALAR_EVENT) return Here(Fail("a key is not plain text"));
    return View(event_->data.scalar.value, event_->data.scalar.length);
  }

  // Returns where the member's value goes. Those of `<<` are gathered as an unclosed array.
  static std::string& StartMember(std::string_view key, std::string& out, std::string& merged) {
    if (key == "<<") return merged += merged.empty() ? '[' : ',';
    if (out.back() != '{') out += ',';
    AppendJsonString(out, key);
    return out += ':';
  }

  // Ends the mapping that starts at `start`, with the keys of `merged` that it does not have.
  Status CloseMapping(std::string& out, std::size_t start, const std::string& merged) {
    if (!merged.empty()) {
      RETURN_IF_ERROR(ChargeAlias(out.size() - start + merged.size()));
      std::set<std::string> keys;
      ASSIGN_OR_RETURN(const Json own, Parse(out.substr(start) + '}'));
      own.ForEachMember([&](std::string_view key, Json /*value*/) { keys.emplace(key); });
      const auto merge = [&](Json mapping) {
        mapping.ForEachMember([&](std::string_view key, Json value) {
          std::string unused;
          if (keys.emplace(key).second) StartMember(key, out, unused) += value.Serialize();
        });
      };
      ASSIGN_OR_RETURN(const Json sources, Parse(merged + ']'));
      sources.ForEachElement([&](Json source) {
        merge(source);
        source.ForEachElement(merge);
      });
    }
    out += '}';
    return {};
  }

  Status ChargeAlias(std::size_t bytes) {
    alias_bytes_ += bytes;
    if (alias_bytes_ <= kMaxAliasBytes) return {};
    return Here(Fail("YAML aliases expand past the limit of {} MiB", kMaxAliasBytes >> 20));
  }

  Result<Json> Parse(std::string_view text) {
    Result<Json> parsed = parser_.Parse(text);
    return parsed ? parsed : Events::At(event_->start_mark, parsed.error());
  }

  Failure Here(const Failure& failure) const {
    return Events::At(event_->start_mark, failure.value());
  }

  static Status Located(const yaml_mark_t& mark, Status status) {
    return status ? status : Events::At(mark, status.error());
  }

  Events event_;
  DocumentHandler& handler_;
  JsonParser parser_;
  std::string item_;
  std::map<std::string, std::string> anchors_;
  std::size_t alias_bytes_ = 0;
};

}  // namespace

Status ReadYaml(ByteSource& source, DocumentHandler& handler) {
  return Converter(source, handler).Run();
}

}  // namespace xpuview::kube
