#include <openssl/pem.h>

#include <cstdio>
#include <future>

#include "http/forwarder.h"
#include "http/test_client.h"

namespace xpuview::http {
namespace {

using ::testing::HasSubstr;

class Tls : public ::testing::Test {
 protected:
  Tls() { WritePair("first"); }
  ~Tls() override {
    std::remove(options.certificate_file.c_str());
    std::remove(options.key_file.c_str());
  }

  static Owned<EVP_PKEY> NewKey() {
    return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  }

  // As a new file, the way that the kubelet renews a secret.
  static void Replace(const std::string& path, FunctionRef<void(BIO*)> write) {
    write(Owned<BIO>(BIO_new_file((path + ".new").c_str(), "w"), BIO_free_all).get());
    std::rename((path + ".new").c_str(), path.c_str());
  }

  void WriteKey(EVP_PKEY* key, std::string password = "") const {
    Replace(options.key_file, [&](BIO* file) {
      PEM_write_bio_PrivateKey(file, key, password.empty() ? nullptr : EVP_aes_128_cbc(), nullptr,
                               0, nullptr, password.data());
    });
  }

  void WritePair(const char* name) const {
    const Owned<EVP_PKEY> key = NewKey();
    const Owned<X509> certificate(X509_new(), X509_free);
    X509_NAME* subject = X509_get_subject_name(certificate.get());
    X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
    X509_set_issuer_name(certificate.get(), subject);
    X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
    X509_set_pubkey(certificate.get(), key.get());
    X509_sign(certificate.get(), key.get(), EVP_sha256());
    Replace(options.certificate_file,
            [&](BIO* file) { PEM_write_bio_X509(file, certificate.get()); });
    WriteKey(key.get());
  }

  std::string Complaint() const {
    const auto server = Server::Listen(options);
    return server ? "" : server.error().message;
  }

  const std::string stem = fmt::format("{}xpuview-tls-{}", ::testing::TempDir(), getpid());
  ServerOptions options{.address = "127.0.0.1:0",
                        .certificate_file = stem + ".crt",
                        .key_file = stem + ".key",
                        .patience = kNever};
};

TEST_F(Tls, SpeaksOnlyTls12AndLater) {
  const TestServer server(options);
  EXPECT_TRUE(server->url().starts_with("https://"));
  EXPECT_FALSE(TestClient(server->url()).Pings());
  EXPECT_EQ(TestClient(server->url()).ShakeHands(TLS1_1_VERSION), "");
  TestClient client(server->url());
  EXPECT_EQ(client.ShakeHands(TLS1_2_VERSION), "/CN=first");
  EXPECT_TRUE(client.Pings());
}

TEST_F(Tls, CarriesALargeStreamWholeAndNoticesTheClientGo) {
  TestServer server(options);
  TestClient client(server->url());
  client.ShakeHands();
  client.Send(Get("/a"));
  const auto stream = server.Next();
  EXPECT_TRUE(stream->request().is_secure);
  std::string body;
  for (int block = 0; block < 4000; ++block) body.append(1021, static_cast<char>('a' + block % 26));
  stream->Begin({.body = body});
  stream->End();
  EXPECT_TRUE(client.Read("\r\n0\r\n\r\n").ends_with("\r\n" + body + "\r\n0\r\n\r\n"));

  client.Send(Get("/a"));
  const auto quiet = server.Next();
  client.Close();
  EXPECT_TRUE(Eventually([&] { return !quiet->IsOpen(); }));
}

TEST_F(Tls, AHandshakeMustArriveHoweverSteadilyItTrickles) {
  options.patience = 100;
  const TestServer server(options);
  TestClient client(server->url());
  client.Send({"\x16\x03\x01\x3f\xff", 5});  // The head of a long record.
  int sent = 0;
  EXPECT_TRUE(Eventually([&] { return !client.Send("x") || ++sent == 0x3fff; }));
  EXPECT_LT(sent, 0x3fff);
}

TEST_F(Tls, FollowsItsFilesButKeepsTheLastGoodPair) {
  const TestServer server(options);
  WriteKey(NewKey().get());
  EXPECT_EQ(TestClient(server->url()).ShakeHands(), "/CN=first");
  WritePair("second");
  EXPECT_EQ(TestClient(server->url()).ShakeHands(), "/CN=second");
}

TEST_F(Tls, NamesWhatIsWrongWithTheFiles) {
  WriteKey(NewKey().get());
  EXPECT_THAT(Complaint(), HasSubstr("does not match the certificate"));
  WriteKey(NewKey().get(), "password");
  EXPECT_THAT(Complaint(), HasSubstr("is encrypted"));
  Replace(options.key_file, [](BIO*) {});
  EXPECT_THAT(Complaint(), HasSubstr("not a private key"));
  std::remove(options.key_file.c_str());
  EXPECT_THAT(Complaint(), HasSubstr(".key: No such file"));
  Replace(options.certificate_file, [](BIO*) {});
  EXPECT_THAT(Complaint(), HasSubstr("not a usable certificate"));
  options.key_file.clear();
  EXPECT_THAT(Complaint(), HasSubstr("the key is missing"));
}

TEST_F(Tls, AForwarderTakesOnlyTheCertificateThatItIsToldOfThoughItHasATicket) {
  TestServer server(options);
  const std::unique_ptr<Forwarder> forwarder = Forwarder::Start().value();
  const auto send = [&](const std::string& path, const std::string& digest) {
    const auto answer = std::make_shared<std::promise<std::string>>();
    forwarder->Send(
        {server->url(),
         digest,
         {.method = "GET", .path = path, .headers = {{"host", "x"}}},
         [] { return true; },
         [answer](Result<Response> reply) { answer->set_value(reply ? reply->body : "failed"); }});
    return answer->get_future();
  };
  const std::string first = server->certificate_digest();
  EXPECT_EQ(send("/ping", first).get(), "pong");
  // The next needs a second connection.
  std::future<std::string> held = send("/held", first);
  EXPECT_EQ(send("/ping", first).get(), "pong");
  EXPECT_EQ(send("/ping", std::string(first.size(), '0')).get(), "failed");
  WritePair("second");
  EXPECT_EQ(send("/ping", first).get(), "failed");
  EXPECT_EQ(send("/ping", server->certificate_digest()).get(), "pong");
  server.Next()->Reply({.body = "at last"});
  EXPECT_EQ(held.get(), "at last");
}

}  // namespace
}  // namespace xpuview::http
