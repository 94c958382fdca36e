#include "kube/manifest/line_finder.h"

#include <fmt/core.h>
#include <yaml.h>

#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace xpuview::kube {
namespace {

class LineFinder {
 public:
  LineFinder(std::size_t object, std::string_view message) : object_(object), message_(message) {}

  void Take(const yaml_event_t& event) {
    const bool opens_map = event.type == YAML_MAPPING_START_EVENT;
    const bool opens = opens_map || event.type == YAML_SEQUENCE_START_EVENT;
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) {
      return levels_.pop_back();
    }
    if (!opens && event.type != YAML_SCALAR_EVENT && event.type != YAML_ALIAS_EVENT) return;
    Level next{.is_map = opens_map};
    if (levels_.empty() || levels_.back().has_objects) {
      objects_ += opens_map ? 1 : 0;
      next.has_objects = !opens_map;
      Note("", event);
    } else if (Level& level = levels_.back(); !level.is_map) {
      next.path = fmt::format("{}[{}]", level.path, level.count++);
      Note(next.path, event);
    } else if (level.count++ % 2 == 0) {
      level.member = fmt::format("{}{}{}", level.path, level.path.empty() ? "" : ".", KeyOf(event));
      Note(level.member, event);
    } else {
      next.path = level.member;
      next.has_objects = next.path == "items" && opens && !opens_map;
      // The list was taken for an object itself.
      if (next.has_objects && --objects_ + 1 == object_) line.reset();
    }
    if (opens) levels_.push_back(std::move(next));
  }
  bool IsTooDeep() const { return levels_.size() > kMaxNesting; }

  std::optional<std::size_t> line;

 private:
  struct Level {
    std::string path;
    std::string member;  // The path of the key that was last met.
    std::size_t count = 0;
    bool is_map = false;
    bool has_objects = false;
  };

  static std::string KeyOf(const yaml_event_t& event) {
    if (event.type != YAML_SCALAR_EVENT) return {};
    return Excerpt(
        {reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length});
  }

  void Note(const std::string& path, const yaml_event_t& event) {
    const bool leads = path.empty() ? !line
                                    : message_.starts_with(path) && path.size() < message_.size() &&
                                          Contains(":.[", message_.substr(path.size(), 1));
    if (objects_ == object_ && leads) line = event.start_mark.line + 1;
  }

  const std::size_t object_;
  const std::string_view message_;
  std::size_t objects_ = 0;
  std::vector<Level> levels_;
};

}  // namespace

std::optional<std::size_t> LineOfField(std::string_view text, std::size_t object,
                                       std::string_view message) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return std::nullopt;
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  LineFinder finder(object, message);
  yaml_event_t event;
  for (bool goes_on = true; goes_on && yaml_parser_parse(&parser, &event) != 0;) {
    finder.Take(event);
    goes_on = event.type != YAML_STREAM_END_EVENT && !finder.IsTooDeep();
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  return finder.line;
}

}  // namespace xpuview::kube
