#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "access/gate.h"

namespace xpuview::access {

// Keeps other sites' pages out: by Origin, and by Host for one whose name was pointed at us.
class Sites {
 public:
  // kUsage for a host or origin that is none.
  static Result<Sites> From(const settings::AccessSettings& access, bool is_loopback);

  // As Gate::Screen.
  Admitted<http::Fields> Screen(const http::Request& request) const;

 private:
  bool AnswersTo(const std::string& host) const;

  bool is_loopback_ = true;
  bool needs_token_ = false;  // Which no page can send without knowing it.
  bool has_proxy_ = false;
  std::vector<std::string> hosts_;
  std::vector<std::string> origins_;
};

}  // namespace xpuview::access
