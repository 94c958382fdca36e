#pragma once

#include <memory>
#include <string>

#include "kube/api/credentials.h"
#include "kube/api/query.h"
#include "kube/decode/decode.h"
#include "kube/file/byte_source.h"
#include "net/http.h"

namespace xpuview::kube {

// Points a request of another sort at the API server, with who we are there just now.
Status AddressToApiServer(Credentials& credentials, net::Request& request);

// Makes single requests to the API server and decodes the reply as it arrives. It waits out 429s
// and renews a plugin's refused credentials. Use one for each thread.
class Client {
 public:
  // `credentials` and `stop` must outlive the client.
  Client(Credentials& credentials, const Stop& stop, ByteCounter count = {});

  // One page of a list; `parameters` is an encoded query string.
  Result<Position> ListPage(const Query& query, const std::string& parameters, Sink& sink);
  // One watch from `position`, which advances with each event, until the server ends it.
  // `on_open` is called once the server has accepted it.
  Status Watch(const Query& query, Position& position, Sink& sink, FunctionRef<void()> on_open);

  const Stop& stop() const { return stop_; }

 private:
  struct Call;
  Status Run(const Call& call, net::Request request);
  net::Request NewRequest(const Query& query, const std::string& parameters) const;

  Credentials& credentials_;
  const Stop& stop_;
  ByteCounter count_;
  net::HttpClient http_;
};

}  // namespace xpuview::kube
