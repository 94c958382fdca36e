#include "webhook/signature.h"

#include <gmock/gmock.h>

namespace xpuview::webhook {
namespace {

TEST(Signature, MatchesThePublishedVector) {
  const Keys keys = ParseSecrets("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").value();
  const auto sign = [](const Keys& with) {
    return Sign(with, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, R"({"test": 2432232314})");
  };
  const std::string published = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
  EXPECT_EQ(sign(keys), published);
  EXPECT_EQ(sign({"newer", keys[0]}), sign({"newer"}) + " " + published);
}

TEST(Secrets, EachLineIsAKeyWithOrWithoutPadding) {
  const Keys keys = {std::string(25, '\0'), std::string(26, '\xff'), std::string(32, 'k')};
  std::string text = fmt::format("\r\nwhsec_{}\r\n\n whsec_{} \nwhsec_{}", Base64(keys[0]),
                                 Base64(keys[1]), Base64(keys[2]));
  EXPECT_EQ(ParseSecrets(text).value(), keys);
  std::erase(text, '=');
  EXPECT_EQ(ParseSecrets(text).value(), keys);
}

TEST(Secrets, AMistakeIsNamedAndNotQuoted) {
  for (const auto& [text, cause] : {std::pair(" \n", "it has no secret"),
                                    {"\nhunter2", "line 2: it does not start with whsec_"},
                                    {"whsec_hunter2!", "is not base64"},
                                    {"whsec_hunter22", "it has 6 bytes, and a secret needs 24"}}) {
    const Result<Keys> keys = ParseSecrets(text);
    ASSERT_FALSE(keys) << text;
    EXPECT_THAT(keys.error().message, testing::HasSubstr(cause));
    EXPECT_THAT(keys.error().message, testing::Not(testing::HasSubstr("hunter")));
  }
}

}  // namespace
}  // namespace xpuview::webhook
