#include "http/message.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#include <algorithm>

#include "base/json_syntax.h"
#include "base/log.h"
#include "base/text.h"

namespace xpuview::http {
namespace {

const char* MethodName(evhttp_cmd_type method) {
  switch (method) {
    case EVHTTP_REQ_GET:
      return "GET";
    case EVHTTP_REQ_POST:
      return "POST";
    case EVHTTP_REQ_HEAD:
      return "HEAD";
    case EVHTTP_REQ_PUT:
      return "PUT";
    case EVHTTP_REQ_DELETE:
      return "DELETE";
    case EVHTTP_REQ_OPTIONS:
      return "OPTIONS";
    case EVHTTP_REQ_TRACE:
      return "TRACE";
    case EVHTTP_REQ_PATCH:
      return "PATCH";
    default:
      return "";
  }
}

// libevent goes by the first of each header, and reads no body after HEAD or TRACE.
Status CheckFraming(const Request& request) {
  const auto lengths = request.Headers("content-length");
  const auto encodings = request.Headers("transfer-encoding");
  if (lengths.size() + encodings.size() > 1) {
    return Fail("give one Content-Length or one Transfer-Encoding, and not both");
  }
  if (!encodings.empty() && Lowercase(encodings[0]) != "chunked") {
    return Fail("the only Transfer-Encoding that is understood is chunked");
  }
  if (!lengths.empty() && !std::all_of(lengths[0].begin(), lengths[0].end(), IsDigit)) {
    return Fail("Content-Length is not a number");
  }
  const bool has_body = !encodings.empty() || (!lengths.empty() && lengths[0] != "0");
  if (has_body && (request.method == "HEAD" || request.method == "TRACE")) {
    return Fail("a {} request cannot have a body", request.method);
  }
  return {};
}

void ReadTarget(evhttp_request* from, Request& request) {
  // libevent would take the start of //a/b for a host.
  const std::string_view target = evhttp_request_get_uri(from);
  if (target.starts_with('/')) {
    const std::size_t mark = target.find('?');
    request.path = target.substr(0, mark);
    if (mark != std::string_view::npos) request.query = target.substr(mark + 1);
    return;
  }
  const evhttp_uri* whole = evhttp_request_get_evhttp_uri(from);
  const char* path = evhttp_uri_get_path(whole);
  request.path = path != nullptr && *path != '\0' ? path : "/";
  if (const char* query = evhttp_uri_get_query(whole)) request.query = query;
}

}  // namespace

Result<Request> TakeRequest(evhttp_request* from) {
  Request request{.method = MethodName(evhttp_request_get_command(from))};
  ReadTarget(from, request);
  for (const evkeyval* header = evhttp_request_get_input_headers(from)->tqh_first;
       header != nullptr; header = header->next.tqe_next) {
    if (!IsHeaderName(header->key)) return Fail("'{}' is no header's name", Excerpt(header->key));
    request.headers.emplace_back(Lowercase(header->key), Trim(header->value));
  }
  RETURN_IF_ERROR(CheckFraming(request));
  evbuffer* body = evhttp_request_get_input_buffer(from);
  request.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

void PutHeaders(const Fields& headers, evhttp_request* to) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; };
  for (const auto& [name, value] : headers) {
    if (!IsHeaderName(name) || std::any_of(value.begin(), value.end(), is_control)) {
      Log(Level::kWarning, "left a malformed header out of a reply", {{"name", Excerpt(name)}});
    } else if (evutil_ascii_strcasecmp(name.c_str(), "content-length") != 0 &&
               evutil_ascii_strcasecmp(name.c_str(), "transfer-encoding") != 0) {
      evhttp_add_header(evhttp_request_get_output_headers(to), name.c_str(), value.c_str());
    }
  }
}

void AppendBytes(std::string bytes, evbuffer* to) {
  // Under TLS a slice counts as sent only once all of it is, so a long one would seem to stall.
  constexpr std::size_t kSlice = std::size_t{64} << 10;
  if (bytes.size() < kSlice) {
    evbuffer_add(to, bytes.data(), bytes.size());
    return;
  }
  auto* kept = new std::string(std::move(bytes));
  std::string_view rest = *kept;
  for (; rest.size() > kSlice; rest.remove_prefix(kSlice)) {
    evbuffer_add_reference(to, rest.data(), kSlice, nullptr, nullptr);
  }
  const auto release = [](const void*, std::size_t, void* text) {
    delete static_cast<std::string*>(text);
  };
  evbuffer_add_reference(to, rest.data(), rest.size(), release, kept);
}

Response ErrorResponse(int status, std::string_view code, std::string_view message) {
  std::string body = fmt::format(R"({{"error":{{"code":"{}","message":)", code);
  AppendJsonString(body, message);
  return {status, {{"Content-Type", "application/json"}}, body + "}}\n"};
}

}  // namespace xpuview::http
