#include "webhook/dispatcher.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <set>

#include "webhook/test_receiver.h"

namespace xpuview::webhook {
namespace {

using testing::HasSubstr;

// The limit is only there so that a failure ends.
bool Eventually(FunctionRef<bool()> holds) {
  const Stop never;
  for (const Milliseconds limit = Uptime() + 60'000; Uptime() < limit; never.Sleep(2)) {
    if (holds()) return true;
  }
  return false;
}

class MemoryOutbox {
 public:
  void Add(const std::string& url, bool is_own = false, Time created = Now()) {
    const std::lock_guard lock(mutex_);
    const std::string id = fmt::format("msg_{:05}", ++ids_);
    rows_[id] = {{id, url, "job.ended", R"({"id": "é"})", is_own, created}};
  }

  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return rows_.size();
  }

  Outbox Functions() {
    return {[this](std::size_t most_each) { return Due(most_each); },
            [this](const auto& outcomes) { return Settle(outcomes); }};
  }

  std::atomic<bool> is_full = false;
  std::atomic<int> reads = 0;
  std::atomic<int> writes = 0;

 private:
  struct Row {
    ledger::Delivery delivery;
    Time due = 0;
  };

  std::vector<ledger::Delivery> Due(std::size_t most_each) {
    const std::lock_guard lock(mutex_);
    ++reads;
    std::map<std::string_view, std::size_t> given;
    std::vector<ledger::Delivery> due;
    for (const auto& [id, row] : rows_) {
      if (row.due <= Now() && ++given[row.delivery.url] <= most_each) due.push_back(row.delivery);
    }
    return due;
  }

  Status Settle(const std::vector<ledger::Ledger::Outcome>& outcomes) {
    const std::lock_guard lock(mutex_);
    ++writes;
    if (is_full) return FailAs(ErrorKind::kNoSpace, "the disk is full");
    for (const auto& [id, retry_at] : outcomes) {
      Row& row = rows_.at(id);
      ++row.delivery.tries;
      row.due = retry_at.value_or(0);
      if (!retry_at) rows_.erase(id);
    }
    return {};
  }

  mutable std::mutex mutex_;
  std::map<std::string, Row> rows_;
  int ids_ = 0;
};

struct Delivering : testing::Test {
  Delivering() { WriteSecrets("whsec_" + Base64(key)); }
  ~Delivering() override { std::remove(hooks.secret_file.c_str()); }

  void WriteSecrets(const std::string& text) const {
    std::FILE* file = std::fopen(hooks.secret_file.c_str(), "w");
    std::fputs(text.c_str(), file);
    std::fclose(file);
  }

  // Configures the receiver too.
  void Send(const std::string& url, int count = 1) {
    hooks.receivers.push_back({url});
    for (int i = 0; i < count; ++i) outbox.Add(url);
  }

  Dispatcher Start() { return {Routes::Load(hooks).value(), outbox.Functions()}; }
  bool Leaves(std::size_t waiting) const {
    return Eventually([&] { return outbox.size() == waiting; });
  }

  const std::string key = std::string(32, 'k');
  settings::WebhookSettings hooks{fmt::format("{}secret-{}", testing::TempDir(), getpid())};
  MemoryOutbox outbox;
};

bool IsSignedWith(const TestReceiver::Call& call, const Keys& keys) {
  const Time timestamp = ParseInt(call.Header("webhook-timestamp")).value_or(0);
  return call.Header("webhook-signature") ==
         Sign(keys, call.Header("webhook-id"), timestamp, call.body);
}

TEST_F(Delivering, PostsTheSignedBodyToTheWholeUrl) {
  const TestReceiver receiver;
  Send("http://me:p%40ss@" + receiver.authority() + "/in/?key=a%2Fb");
  const Dispatcher dispatcher = Start();
  ASSERT_TRUE(Leaves(0));
  const TestReceiver::Call call = receiver.calls().at(0);
  EXPECT_THAT(call.head, testing::StartsWith("POST /in/?key=a%2Fb HTTP/1.1"));
  EXPECT_EQ(call.body, R"({"id": "é"})");
  EXPECT_EQ(call.Header("Content-Type"), "application/json");
  EXPECT_EQ(call.Header("Xpuview-Event"), "job.ended");
  EXPECT_EQ(call.Header("Authorization"), "Basic bWU6cEBzcw==");
  EXPECT_EQ(call.Header("webhook-id"), "msg_00001");
  EXPECT_TRUE(IsSignedWith(call, {key}));
}

TEST_F(Delivering, ARedirectIsAFailureAndTheRetryHasTheSameId) {
  const TestReceiver elsewhere;
  const TestReceiver receiver(
      {"HTTP/1.1 307 Moved\r\nContent-Length: 0\r\nLocation: " + elsewhere.url() + "\r\n\r\n",
       TestReceiver::kAccept});
  Send(receiver.url());
  const Dispatcher dispatcher = Start();
  ASSERT_TRUE(Leaves(0));
  EXPECT_EQ(receiver.calls().at(1).Header("webhook-id"), "msg_00001");
  EXPECT_EQ(elsewhere.connections(), 0U);
  EXPECT_THAT(dispatcher.counts(), testing::FieldsAre(1, 1, 0));
}

TEST_F(Delivering, ReadsTheStatusAndRetryAfterDespiteAnEndlessBody) {
  const TestReceiver receiver(
      {"HTTP/1.1 429 Wait\r\nRetry-After: 7\r\n\r\n" + std::string(100'000, 'x')});
  Send(receiver.url());
  const ledger::Delivery delivery{"id", receiver.url()};
  net::HttpClient client;
  const Reply reply = Post({delivery, Routes::Load(hooks).value().Find(delivery)}, client, Stop());
  EXPECT_THAT(reply, testing::FieldsAre(429, 7000, "it answered 429"));
}

TEST_F(Delivering, ABurstPassesHangingReceiversOnceEachOnAFewConnections) {
  const TestReceiver hanging({TestReceiver::kHang});
  const TestReceiver healthy;
  hooks.allowed = {hanging.url(), healthy.url()};
  for (int i = 0; i < 200; ++i) outbox.Add(fmt::format("{}/{}", hanging.url(), i), /*is_own=*/true);
  Send(hanging.url(), 10);
  Send(healthy.url(), 600);
  outbox.Add(healthy.url() + "/own", /*is_own=*/true);
  {
    const Dispatcher dispatcher = Start();
    ASSERT_TRUE(Leaves(210));
    EXPECT_EQ(dispatcher.counts().failed, 0);  // So none waited for a try to time out.
  }
  std::set<std::string> ids;
  for (const TestReceiver::Call& call : healthy.calls()) ids.insert(call.Header("webhook-id"));
  EXPECT_EQ(ids.size(), 601U);
  EXPECT_EQ(healthy.calls().size(), 601U);
  EXPECT_LE(healthy.connections(), 10U);
  EXPECT_LE(hanging.connections(), 5U);
  EXPECT_EQ(outbox.size(), 210U);
}

TEST_F(Delivering, AFullDiskCausesNoResend) {
  const TestReceiver receiver;
  Send(receiver.url());
  outbox.is_full = true;
  Dispatcher dispatcher = Start();
  ASSERT_TRUE(Eventually([&] { return outbox.writes > 0; }));
  const int reads = outbox.reads;
  ASSERT_TRUE(Eventually([&] {
    dispatcher.Wake();
    return outbox.reads > reads + 5;
  }));
  outbox.is_full = false;
  ASSERT_TRUE(Leaves(0));
  EXPECT_EQ(receiver.calls().size(), 1U);
}

TEST_F(Delivering, GivesUpWhatIsOldOrNoLongerAdmittedAndLogsNoSecret) {
  const TestReceiver receiver;
  const std::string url = "http://me:hunter2@" + receiver.authority() + "/hunter2?hunter2";
  hooks.receivers = {{url}};
  hooks.allowed = {receiver.url() + "/allowed"};
  outbox.Add(url, /*is_own=*/false, Now() - kDeliveryLifetime);
  outbox.Add(receiver.url() + "/allowed/hunter2");
  outbox.Add(receiver.url() + "/hunter2", /*is_own=*/true);
  testing::internal::CaptureStderr();
  const Dispatcher dispatcher = Start();
  EXPECT_TRUE(Leaves(0));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("a day old"), HasSubstr("no longer admit"),
                             HasSubstr(receiver.url()), testing::Not(HasSubstr("hunter2"))));
  EXPECT_EQ(dispatcher.counts().given_up, 3);
  EXPECT_EQ(receiver.connections(), 0U);
}

TEST_F(Delivering, ANewSecretCountsAtOnceAndABadOneIsPassedOver) {
  const TestReceiver receiver;
  Send(receiver.url(), 0);
  Dispatcher dispatcher = Start();
  const std::string newer(24, 'n');
  for (const std::string& secrets :
       {fmt::format("\xEF\xBB\xBFwhsec_{}\r\nwhsec_{}\r\n", Base64(newer), Base64(key)),
        std::string("whsec_")}) {
    WriteSecrets(secrets);
    outbox.Add(receiver.url());
    dispatcher.Wake();
    ASSERT_TRUE(Leaves(0));
    EXPECT_TRUE(IsSignedWith(receiver.calls().back(), {newer, key}));
  }
}

TEST_F(Delivering, AFileThatCannotBeUsedStopsTheStart) {
  const auto error = [&] {
    const Result<Routes> routes = Routes::Load(hooks);
    return routes ? "none" : routes.error().message;
  };
  hooks.receivers = {{"http://a.example", hooks.secret_file + ".absent"}};
  EXPECT_THAT(error(), HasSubstr(".absent: cannot open it"));
  WriteSecrets("plain");
  EXPECT_THAT(error(), HasSubstr(hooks.secret_file + ": line 1"));
  hooks.authority_file = hooks.secret_file;
  EXPECT_THAT(error(), HasSubstr("no certificate"));
}

TEST(IsAllowed, NeedsAnEntry) {
  EXPECT_FALSE(IsAllowed("https://b.example", {.receivers = {{"https://b.example"}}}));
  EXPECT_TRUE(
      IsAllowed("https://b.example", {.allowed = {"https://a.example", "https://b.example"}}));
}

}  // namespace
}  // namespace xpuview::webhook
