// Delivers the ledger's outbox, signed as Standard Webhooks specifies.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "ledger/ledger.h"
#include "settings/server_settings.h"

namespace xpuview::webhook {

// Whether a job may name that URL for itself.
bool IsAllowed(std::string_view url, const settings::WebhookSettings& settings);

// Sends from threads of its own, until it is destroyed.
class Sender {
 public:
  // Fails if a secret cannot be used. `ledger` must outlive the sender, which leaves the outbox
  // alone while `has_turn` says no.
  static Result<std::unique_ptr<Sender>> Start(settings::WebhookSettings settings,
                                               ledger::Ledger& ledger,
                                               std::function<bool()> has_turn);
  ~Sender();

  // The outbox may have more. Thread-safe, as is counts().
  void Wake();

  struct Counts {
    std::int64_t delivered = 0;
    std::int64_t failed = 0;  // Tries.
    std::int64_t given_up = 0;
  };
  Counts counts() const;

 private:
  struct Parts;
  explicit Sender(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace xpuview::webhook
