#include "model/account.h"

#include "base/text.h"

namespace xpuview {

const Card* Pool::FindCard(std::string_view id) const {
  for (const Card& card : cards) {
    if (card.id == id) return &card;
  }
  return nullptr;
}

std::vector<std::string> Pool::Models() const {
  std::vector<std::string> models;
  for (const Card& card : cards) AddUnique(models, ModelOf(card));
  if (cards.empty() || total > static_cast<std::int64_t>(cards.size())) AddUnique(models, model);
  return models;
}

}  // namespace xpuview
