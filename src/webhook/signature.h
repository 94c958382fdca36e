// The symmetric signatures of Standard Webhooks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace xpuview::webhook {

using Keys = std::vector<std::string>;

// A key from each line that is not blank. No error quotes the text.
Result<Keys> ParseSecrets(std::string_view text);

// The value of the webhook-signature header, which has a signature for each key.
std::string Sign(const Keys& keys, std::string_view id, Time timestamp, std::string_view body);

std::string Base64(std::string_view bytes);

}  // namespace xpuview::webhook
