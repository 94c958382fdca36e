// Between libevent's requests and buffers, and ours.
#pragma once

#include <string>

#include "base/result.h"
#include "http/exchange.h"

struct evbuffer;
struct evhttp_request;

namespace xpuview::http {

// Fills all but the peer and whether it is secure. It fails for a request of which a proxy might
// have seen another end, or other headers, than libevent did.
Result<Request> TakeRequest(evhttp_request* from);

// Leaves out those that would break the reply's framing or lines.
void PutHeaders(const Fields& headers, evhttp_request* to);

// Does not copy long ones.
void AppendBytes(std::string bytes, evbuffer* to);

// For the few replies that this layer makes itself.
Response ErrorResponse(int status, std::string_view code, std::string_view message);

}  // namespace xpuview::http
