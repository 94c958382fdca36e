#include "webhook/sender.h"

#include <algorithm>

#include "webhook/dispatcher.h"

namespace xpuview::webhook {

bool IsAllowed(std::string_view url, const settings::WebhookSettings& settings) {
  return std::any_of(settings.allowed.begin(), settings.allowed.end(),
                     [&](const std::string& entry) {
                       const Result<settings::UrlPrefix> prefix = settings::UrlPrefix::Parse(entry);
                       return prefix && prefix->Admits(url);
                     });
}

struct Sender::Parts {
  Parts(Routes routes, Outbox outbox) : dispatcher(std::move(routes), std::move(outbox)) {}
  Dispatcher dispatcher;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the caller need not keep the settings.
Result<std::unique_ptr<Sender>> Sender::Start(settings::WebhookSettings settings,
                                              ledger::Ledger& ledger,
                                              std::function<bool()> has_turn) {
  ASSIGN_OR_RETURN(Routes routes, Routes::Load(settings));
  Outbox outbox{[&ledger, has_turn](std::size_t most_each) {
                  return has_turn() ? ledger.DueDeliveries(most_each)
                                    : std::vector<ledger::Delivery>();
                },
                [&ledger, has_turn = std::move(has_turn)](const auto& outcomes) {
                  return has_turn() ? ledger.Settle(outcomes) : Status();
                }};
  return std::unique_ptr<Sender>(
      new Sender(std::make_unique<Parts>(std::move(routes), std::move(outbox))));
}

Sender::Sender(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Sender::~Sender() = default;

void Sender::Wake() { parts_->dispatcher.Wake(); }
Sender::Counts Sender::counts() const { return parts_->dispatcher.counts(); }

}  // namespace xpuview::webhook
