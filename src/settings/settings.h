// The settings file, which docs/settings.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "metrics/access.h"
#include "model/catalog.h"
#include "settings/server_settings.h"

namespace xpuview::settings {

inline constexpr int kVersion = 1;

// Of holding one card for an hour.
struct Price {
  std::string model;  // Words, as for --model.
  double per_hour = 0;
  Time from = kEarliestTime;
};

struct Settings {
  Catalog catalog;
  metrics::Access prometheus;
  std::vector<Price> prices;
  std::string currency;
  std::string timezone = "UTC";  // Zone::Parse has accepted it.
  ServerSettings server;
  WebhookSettings webhooks;
};

// From YAML or JSON. An error names the entry and the key.
Result<Settings> ParseSettings(std::string_view text);
// The error names the file too. Files that the settings name are taken from that one's folder.
Result<Settings> LoadSettings(const std::string& path);

}  // namespace xpuview::settings
