// The settings file, which docs/settings.md describes.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "model/catalog.h"

namespace xpuview::settings {

inline constexpr int kVersion = 1;

struct Settings {
  Catalog catalog;
};

// From YAML or JSON. An error names the entry and the key.
Result<Settings> ParseSettings(std::string_view text);
// The error names the file too.
Result<Settings> LoadSettings(const std::string& path);

}  // namespace xpuview::settings
