#include <sys/resource.h>

#include "cache/measure.h"
#include "cache/test_node.h"

namespace xpuview::cache {
namespace {

struct Sized : TestNode {
  static void MakeMany(const std::string& folder, int count) {
    fs::create_directories(folder);
    for (int i = 0; i < count; ++i) {
      Must(mknod(fmt::format("{}/{}", folder, i).c_str(), S_IFREG, 0), "make a file");
    }
  }
  void PassUntilSized(const std::string& name) {
    for (Pass(0); Get(name).note == "it has not been sized yet";) Pass(1);
  }
};

SANDBOX_TEST(Sized, LikeLsAndDu) {
  sandbox::MountDisk("/data/cache");
  Write("/data/cache/a/sub/file", std::string(5000, 'x'));
  fs::create_hard_link("/data/cache/a/sub/file", "/data/cache/a/again");
  Write("/data/cache/a/sparse", "");
  fs::resize_file("/data/cache/a/sparse", 1 << 30);
  Write("/outside/big", std::string(1 << 20, 'x'));
  fs::create_symlink("/outside", "/data/cache/a/link");
  fs::create_symlink("/outside", "/data/cache/link");
  Pass();
  EXPECT_EQ(Get("a").size_bytes, 5000 + (1 << 30));
  EXPECT_EQ(Get("a").disk_bytes, 4 * 4096);  // Two folders, and two blocks.
  EXPECT_EQ(Get("a").files, 4);
  EXPECT_EQ(Get("a").note, "");
  EXPECT_EQ(Get("link").size_bytes, 0);

  std::ofstream("/data/cache/a/sub/file", std::ios::app) << "123";
  Pass(30);
  EXPECT_EQ(Get("a").size_bytes, 5003 + (1 << 30));
}

SANDBOX_TEST(Sized, NoMountIsEntered) {
  Make({"a", "other"});
  Bind("/data/cache/other", "/data/cache/a/same-disk");
  const host::Descriptor inside(sandbox::MountDead("/data/cache/a/nfs"));
  const host::Descriptor itself(sandbox::MountDead("/data/cache/remote"));
  Pass();
  EXPECT_EQ(Get("a").size_bytes, 5);
  EXPECT_THAT(Get("a").note, HasSubstr("leaves out what is mounted"));
  EXPECT_EQ(Get("remote").size_bytes, std::nullopt);
  EXPECT_THAT(Get("remote").note, HasSubstr("it is a mount point"));
  EXPECT_THAT(Delete("a"), HasSubstr("refused: there is a mount inside it, at /data/cache/a/"));
  EXPECT_EQ(Delete("remote"), "refused: it is a mount point");
}

SANDBOX_TEST(Sized, WhatCannotBeReadMakesItUnknown) {
  Make({"a", "b"});
  fs::permissions("/data/cache/a/sub", fs::perms::none);
  Must(setuid(1000), "give up root");
  Pass();
  EXPECT_EQ(Get("a").size_bytes, std::nullopt);
  EXPECT_THAT(Get("a").note, HasSubstr("cannot open sub: Permission denied"));
  EXPECT_EQ(Get("b").size_bytes, 5);
}

SANDBOX_TEST(Sized, SumsTooLargeAreUnknown) {
  for (const char* path : {"/data/cache/a/1", "/data/cache/a/2"}) {
    Write(path, "");
    fs::resize_file(path, INT64_MAX - 1);
  }
  Pass();
  EXPECT_EQ(Get("a").size_bytes, std::nullopt);
  EXPECT_THAT(Get("a").note, HasSubstr("more bytes than can be counted"));
}

SANDBOX_TEST(Sized, AnyDepthTakesFewDescriptors) {
  sandbox::MountDisk("/data/cache");
  fs::create_directory("/data/cache/deep");
  fs::current_path("/data/cache/deep");
  for (int i = 0; i < 2500; ++i) {
    for (const char* name : {"a", "z"}) std::ofstream(name + std::to_string(i)) << "1";
    Must(mkdir("down", 0700) | chdir("down"), "go down");
  }
  fs::current_path("/");
  const rlimit few{32, 32};
  Must(setrlimit(RLIMIT_NOFILE, &few), "limit descriptors");
  PassUntilSized("deep");
  EXPECT_EQ(Get("deep").size_bytes, 5000);
  EXPECT_EQ(Delete("deep"), "deleted");
  EXPECT_EQ(last.freed_bytes, Get("deep").disk_bytes);
  EXPECT_THAT(*host::ListFolder("/data/cache"), ElementsAre("lost+found"));
}

SANDBOX_TEST(Sized, AHugeOneHoldsUpNoOtherAndIsNotSizedAgainAtARestart) {
  MakeMany("/data/cache/huge", 50'000);
  Pass(0);
  EXPECT_EQ(Get("huge").size_bytes, std::nullopt);
  EXPECT_EQ(Get("huge").unused_since, std::nullopt);
  Make({"small"});
  skipped += 60'000;
  PassUntilSized("small");
  EXPECT_EQ(Get("huge").size_bytes, std::nullopt);
  PassUntilSized("huge");
  EXPECT_EQ(Get("huge").files, 50'000);
  const std::optional<Time> sized_at = Get("huge").sized_at;
  Restart(5);
  Pass(0);
  EXPECT_EQ(Get("huge").files, 50'000);
  EXPECT_EQ(Get("huge").sized_at, sized_at);
}

SANDBOX_TEST(Sized, EachOfSeveralLargeOnesGetsItsTurnWithinTheThrottle) {
  for (const char* name : {"a", "b", "c"}) MakeMany(fmt::format("/data/cache/{}", name), 5000);
  const auto began = std::chrono::steady_clock::now();
  Pass(0);
  // After 20 ms of work by the made-up clock, or, on a slow machine, 200 ms by the real one.
  const bool is_slow = std::chrono::steady_clock::now() - began >= std::chrono::milliseconds(200);
  EXPECT_GE(survey.rest, is_slow ? 4 * 200 : 50 * 20);
  for (const char* name : {"a", "b", "c"}) {
    PassUntilSized(name);
    EXPECT_EQ(Get(name).files, 5000);
  }
}

SANDBOX_TEST(Sized, TooManyHardLinksAreOwnedUpTo) {
  MakeMany("/data/cache/a", kMostLinkedFiles + 1);
  fs::copy("/data/cache/a", "/data/twins",
           fs::copy_options::create_hard_links | fs::copy_options::recursive);
  PassUntilSized("a");
  EXPECT_THAT(Get("a").note, HasSubstr("too many hard links"));
}

}  // namespace
}  // namespace xpuview::cache
