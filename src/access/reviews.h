#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "access/gate.h"
#include "access/memo.h"
#include "access/rate_limit.h"
#include "access/token.h"
#include "kube/api/review.h"

namespace xpuview::access {

struct Principal {
  explicit Principal(kube::Subject known_as);

  kube::Subject subject;
  std::string digest;  // Of all of the subject, since any of it may bear on its rights.
};

// The API server's word on tokens and rights, remembered briefly. Thread-safe.
class Reviews {
 public:
  Reviews(std::shared_ptr<kube::Reviewer> reviewer, const settings::AccessSettings& access,
          const std::function<Milliseconds()>& clock);

  // Never null.
  Admitted<std::shared_ptr<const Principal>> Holder(const Token& token);
  Admitted<bool> Allows(const std::shared_ptr<const Principal>& principal,
                        const kube::Right& right);

 private:
  using Holders = Memo<std::shared_ptr<const Principal>>;  // Null for a bad token.

  const std::shared_ptr<kube::Reviewer> reviewer_;
  const std::vector<std::string> audiences_;
  const Milliseconds lifetime_;
  const std::function<Milliseconds()> clock_;
  RateLimit bad_tokens_;  // By peer.
  // Last, since their threads use the rest.
  Holders holders_;
  Memo<bool> rights_;
};

}  // namespace xpuview::access
