// One request to our server, and the way to answer it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace xpuview::http {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method;
  std::string path;   // Still percent-encoded.
  std::string query;  // Likewise, without its `?`.
  Fields headers;     // With names in lower case.
  std::string body;
  std::string peer;  // Its IP address.
  bool is_secure = false;

  // The first of that name, which is given in lower case.
  std::optional<std::string_view> Header(std::string_view name) const;
  // All of that name. After a chunked body they include its trailers.
  std::vector<std::string_view> Headers(std::string_view name) const;
};

// Whether the text may be a header's name.
bool IsHeaderName(std::string_view name);

struct Response {
  int status = 200;
  Fields headers;
  std::string body;
};

// kUsage for a broken escape or a NUL. In a query, `+` is a space.
Result<std::string> DecodePath(std::string_view path);
Result<Fields> DecodeQuery(std::string_view query);

// Thread-safe, and safe to use after the client or the server has gone. No call waits for the
// client. One that is dropped unanswered is answered with 500, and a stream that is dropped is cut.
class Exchange {
 public:
  virtual ~Exchange() = default;
  virtual const Request& request() const = 0;

  virtual void Reply(Response response) = 0;

  // In place of Reply, for a body that comes in pieces. `head` may have the first.
  virtual void Begin(Response head) = 0;
  // Returns false once the client has gone, or was cut off for falling too far behind.
  virtual bool Write(std::string piece) = 0;
  virtual void End() = 0;

  // False once the client has gone or the server is stopping.
  virtual bool IsOpen() const = 0;
};

}  // namespace xpuview::http
