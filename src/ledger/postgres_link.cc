#include "ledger/postgres_link.h"

#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <bit>
#include <cerrno>

#include "base/text.h"
#include "ledger/postgres_text.h"

namespace xpuview::ledger::sql {
namespace {

// In the order of Value::Type: whatever fits, bigint, double precision and text.
constexpr std::array<Oid, 4> kTypeIds = {0, 20, 701, 25};
constexpr int kBinary = 1;
constexpr std::string_view kSilence = "it does not answer";

std::string BigEndian(std::uint64_t bits) {
  std::string bytes(sizeof bits, 0);
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, bits >>= 8) {
    *byte = static_cast<char>(bits);
  }
  return bytes;
}

// Of any width, with its sign.
std::int64_t FromBigEndian(std::string_view bytes) {
  std::uint64_t bits = !bytes.empty() && (bytes[0] & 0x80) != 0 ? ~std::uint64_t{0} : 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  return static_cast<std::int64_t>(bits);
}

// libpq's messages go on with advice, on lines of their own.
std::string_view FirstLine(std::string_view message) { return Trim(Split(message, '\n')[0]); }

bool AwaitSocket(const PGconn* handle, bool would_write, Milliseconds timeout) {
  pollfd socket{PQsocket(handle), static_cast<short>(would_write ? POLLIN | POLLOUT : POLLIN)};
  int ready = 0;
  do {
    ready = poll(&socket, 1, static_cast<int>(timeout));
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace

void PostgresParameters::Add(const Value& value) {
  types_.push_back(kTypeIds[static_cast<std::size_t>(value.type)]);
  std::optional<std::string>& bytes = bytes_.emplace_back();
  if (value.is_null) return;
  bytes = value.type == Value::Type::kText   ? ToStoredText(value.text)
          : value.type == Value::Type::kReal ? BigEndian(std::bit_cast<std::uint64_t>(value.real))
                                             : BigEndian(value.whole);
}

std::string PostgresParameters::Key() const {
  std::string key;
  for (std::size_t i = 0; i < types_.size(); ++i) {
    key += static_cast<char>(bytes_[i] ? types_[i] : 1);
    if (bytes_[i]) key.append(BigEndian(bytes_[i]->size())).append(*bytes_[i]);
  }
  return key;
}

PostgresRows::PostgresRows(pg_result* result) {
  if (result != nullptr) result_.reset(result, &PQclear);
}

int PostgresRows::size() const { return PQntuples(result_.get()); }

Value PostgresRows::At(int row, int column, Value::Type type, std::string& room) const {
  const PGresult* result = result_.get();
  Value value{type, PQgetisnull(result, row, column) != 0};
  if (value.is_null) return value;
  const std::string_view bytes(PQgetvalue(result, row, column), PQgetlength(result, row, column));
  if (type == Value::Type::kText) {
    value.text = FromStoredText(bytes, room);
  } else if (PQftype(result, column) == kTypeIds[static_cast<std::size_t>(Value::Type::kReal)]) {
    value.real = std::bit_cast<double>(FromBigEndian(bytes));
  } else {
    value.whole = FromBigEndian(bytes);
    value.real = static_cast<double>(value.whole);
  }
  return value;
}

Result<std::unique_ptr<PostgresLink>> PostgresLink::Connect(const PostgresUrl& url,
                                                            Patience patience) {
  if (patience.IsOver()) return PostgresLink(nullptr, url.name, patience).Break(kSilence);
  // What comes before `dbname` is a default, which the URL may replace.
  const std::array<const char*, 8> keys = {
      "connect_timeout",           "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "fallback_application_name", "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values = {
      "5", "5", "2", "15000", "xpuview", url.for_libpq.c_str(), "UTF8", nullptr};
  PGconn* handle = PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1);
  std::unique_ptr<PostgresLink> link(new PostgresLink(handle, url.name, patience));
  if (PQstatus(handle) != CONNECTION_OK || PQsetnonblocking(handle, 1) != 0 ||
      PQenterPipelineMode(handle) == 0) {
    return link->Break(PQerrorMessage(handle));
  }
  // It would print them among the lines of our log.
  PQsetNoticeProcessor(
      handle, [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  const char* told = PQparameterStatus(handle, "server_encoding");
  const std::string_view encoding = told != nullptr ? told : "UTF8";
  if (encoding != "UTF8" && encoding != "SQL_ASCII") {
    return Fail("the database of the ledger {} has the encoding {}. Create one with UTF8", url.name,
                encoding);
  }
  return link;
}

PostgresLink::~PostgresLink() { PQfinish(handle_); }

bool PostgresLink::IsSound() {
  // All that a server says unasked is that it is going, or that a setting has changed.
  return !is_broken_ && !AwaitSocket(handle_, /*would_write=*/false, 0);
}

void PostgresLink::Queue(const std::string& text, const PostgresParameters& parameters,
                         bool recurs) {
  const std::vector<Oid>& types = parameters.types_;
  const int count = static_cast<int>(types.size());
  std::vector<const char*> values;
  std::vector<int> sizes;
  for (const std::optional<std::string>& bytes : parameters.bytes_) {
    values.push_back(bytes ? bytes->data() : nullptr);
    sizes.push_back(bytes ? static_cast<int>(bytes->size()) : 0);
  }
  const std::vector<int> formats(types.size(), kBinary);
  int is_sent = 1;
  if (recurs) {
    std::string key(types.begin(), types.end());
    const auto [plan, is_new] = plans_.try_emplace(key += text);
    if (is_new) {
      plan->second = fmt::format("p{}", ++last_plan_);
      is_sent = PQsendPrepare(handle_, plan->second.c_str(), text.c_str(), count, types.data());
      awaited_.push_back(std::move(key));
    }
    is_sent &= PQsendQueryPrepared(handle_, plan->second.c_str(), count, values.data(),
                                   sizes.data(), formats.data(), kBinary);
  } else {
    is_sent = PQsendQueryParams(handle_, text.c_str(), count, types.data(), values.data(),
                                sizes.data(), formats.data(), kBinary);
  }
  awaited_.emplace_back();
  is_broken_ |= is_sent == 0;
}

Result<std::vector<PostgresRows>> PostgresLink::Await() {
  const std::vector<std::string> awaited = std::exchange(awaited_, {});
  if (is_broken_ || PQpipelineSync(handle_) == 0) return Break(PQerrorMessage(handle_));
  std::vector<PostgresRows> rows;
  std::optional<Error> error;
  for (const std::string& plan : awaited) {
    // A null ends each command's results.
    for (bool has_more = true; has_more;) {
      const Result<PGresult*> next = NextResult();
      if (!next) return Failure(error.value_or(next.error()));
      has_more = *next != nullptr;
      if (!has_more) continue;
      const PostgresRows own(*next);
      if (plan.empty()) rows.push_back(own);
      const ExecStatusType status = PQresultStatus(*next);
      if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) continue;
      plans_.erase(plan);
      if (!error) error = ErrorOf(*next);
    }
  }
  const Result<PGresult*> last = NextResult();
  const PostgresRows sync(last.value_or(nullptr));
  is_broken_ |= !last || PQresultStatus(*last) != PGRES_PIPELINE_SYNC;
  if (error) return Failure(std::move(*error));
  if (is_broken_) return last ? Break("it has answered out of turn") : Failure(last.error());
  return rows;
}

Result<pg_result*> PostgresLink::NextResult() {
  constexpr Milliseconds kLookInterval = 100;
  while (PQisBusy(handle_) != 0) {
    const int unsent = PQflush(handle_);
    if (unsent < 0) return Break(PQerrorMessage(handle_));
    // Sending may have read the answer.
    if (PQisBusy(handle_) == 0) break;
    const Milliseconds deadline = Uptime() + patience_.longest;
    while (!AwaitSocket(handle_, unsent > 0, kLookInterval)) {
      if (Uptime() >= deadline || patience_.IsOver()) return Break(kSilence);
    }
    if (PQconsumeInput(handle_) == 0) return Break(PQerrorMessage(handle_));
  }
  return PQgetResult(handle_);
}

Failure PostgresLink::Break(std::string_view cause) {
  is_broken_ = true;
  return FailAs(ErrorKind::kNotReady, "cannot reach the ledger {}: {}", name_, FirstLine(cause));
}

Error PostgresLink::ErrorOf(const pg_result* result) const {
  const char* code = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* words = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string_view state = code != nullptr ? code : "08";
  const std::string_view cause = FirstLine(words != nullptr ? words : PQresultErrorMessage(result));
  if (state == "53100") {
    return {ErrorKind::kNoSpace,
            fmt::format("cannot write the ledger {}: the database's disk is full", name_)};
  }
  // The classes of a lost connection, a conflict, a shortage and a shutdown; and a standby.
  const bool may_pass = state.starts_with("08") || state.starts_with("40") ||
                        state.starts_with("53") || state.starts_with("57") || state == "25006";
  return {may_pass ? ErrorKind::kNotReady : ErrorKind::kFailed,
          fmt::format("the ledger {}: {}", name_, cause)};
}

}  // namespace xpuview::ledger::sql
