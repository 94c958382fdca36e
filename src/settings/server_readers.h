// Reads the keys `server` and `webhooks`.
#pragma once

#include "base/json.h"
#include "base/result.h"
#include "settings/server_settings.h"

namespace xpuview::settings {

Status ReadServer(Json mapping, ServerSettings& server);
Status ReadWebhooks(Json mapping, WebhookSettings& webhooks);

}  // namespace xpuview::settings
