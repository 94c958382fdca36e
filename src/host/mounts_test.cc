#include "host/mounts.h"

#include <gmock/gmock.h>
#include <sys/statvfs.h>

#include <thread>

#include "host/mount_table.h"
#include "support/sandbox.h"

namespace xpuview::host {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct MountsOfHost {
  static Mount At(const MountList& list, std::string_view path) {
    for (const Mount& mount : list.mounts) {
      if (mount.path == path) return mount;
    }
    return {.note = "not listed"};
  }

  // Of a made-up root, with that file in its proc.
  static std::vector<std::string> Listed(const std::string& file, const std::string& text) {
    sandbox::Write("/made-up/proc/" + file, text);
    std::vector<std::string> lines;
    const MountList list = Mounts("/made-up").List().value();
    for (const Mount& mount : list.mounts) {
      lines.push_back(fmt::format("{} {} {}{}", mount.path, mount.type, mount.device,
                                  mount.read_only ? " ro" : ""));
    }
    return lines;
  }
};

SANDBOX_TEST(MountsOfHost, HaveTheFiguresOfDf) {
  sandbox::MountNew("tmpfs", "/a b\\\n", "size=1m,nr_inodes=100");
  sandbox::Write("/a b\\\n/file", std::string(1 << 18, 'x'));
  sandbox::MountDisk("/disk", "mkfs.ext4 -q -m 10");
  sandbox::InChild([] {
    sandbox::Contain({{"/", "/host"}});
    const MountList list = Mounts("/host").List().value();
    EXPECT_EQ(At(list, "/a b\\\n"),
              (Mount{"/a b\\\n", "tmpfs", "none", false, 1 << 20, 1 << 18, 3 << 18, 100, 2}));
    const Mount disk = At(list, "/disk");
    EXPECT_EQ(disk.type, "ext4");
    EXPECT_GT(disk.total_bytes.value() - disk.used_bytes.value() - disk.remaining_bytes.value(),
              6 << 20);
    EXPECT_EQ(At(list, "/proc").note, "not listed");
  });
}

SANDBOX_TEST(MountsOfHost, FollowChangesAndGiveOnlyWhatIsOnTop) {
  Mounts mounts("/");
  sandbox::MountNew("tmpfs", "/data", "size=1m");
  sandbox::MountNew("tmpfs", "/data/inner", "size=2m");
  sandbox::MountNew("tmpfs", "/other/inner", "size=2m");
  EXPECT_EQ(At(*mounts.List(), "/data/inner").total_bytes, 2 << 20);
  sandbox::MountNew("tmpfs", "/data", "size=0,nr_inodes=0", "top");
  sandbox::MountNew("tmpfs", "/other");
  const MountList list = *mounts.List();
  EXPECT_EQ(
      At(list, "/data"),
      (Mount{
          .path = "/data", .type = "tmpfs", .device = "top", .note = "it does not tell its size"}));
  EXPECT_EQ(At(list, "/data/inner").note, "not listed");
  EXPECT_EQ(At(list, "/other/inner").note, "not listed");
}

SANDBOX_TEST(MountsOfHost, OneThatDidNotReachUsIsUnknown) {
  sandbox::MountNew("tmpfs", "/late", "size=1m");
  sandbox::InChild([] {
    sandbox::Contain({{"/", "/host"}});
    ASSERT_EQ(umount("/host/late"), 0);
    const Mount late = At(*Mounts("/host").List(), "/late");
    EXPECT_EQ(late.total_bytes, std::nullopt);
    EXPECT_THAT(late.note, HasSubstr("mountPropagation"));
  });
}

SANDBOX_TEST(MountsOfHost, DeadOnesCostOnlyTheirOwnFigures) {
  const auto threads = [] { return ListFolder("/proc/self/task")->size(); };
  // An emulator has one of its own, and ThreadSanitizer starts one with our first.
  std::size_t at_first = 0;
  std::thread([&] { at_first = threads() - 1; }).join();
  while (threads() > at_first) usleep(1000);
  std::vector<Descriptor> servers;
  servers.reserve(70);
  for (int i = 0; i < 70; ++i) servers.emplace_back(sandbox::MountDead(fmt::format("/nfs/a{}", i)));
  // It stands for another server, which answers at once.
  close(sandbox::MountDead("/nfs/b", "alive:/export"));
  sandbox::MountNew("tmpfs", "/scratch", "size=1m");
  Mounts mounts("/", 500);
  EXPECT_THAT(At(*mounts.List(), "/nfs/b").note, HasSubstr("not connected"));

  for (int i = 0; i < 70; ++i) {
    servers.emplace_back(sandbox::MountDead(fmt::format("/nfs/c{}", i), fmt::format("s{}:/", i)));
  }
  for (int round = 0; round < 3; ++round) {
    const MountList list = *mounts.List();
    EXPECT_EQ(At(list, "/nfs/a0"), (Mount{.path = "/nfs/a0",
                                          .type = "fuse",
                                          .device = "dead:/export",
                                          .note = "it does not answer"}));
    EXPECT_THAT(At(list, "/nfs/a9").note, HasSubstr("not asked"));
    EXPECT_EQ(At(list, "/scratch").total_bytes, 1 << 20);
    EXPECT_LE(threads(), at_first + 64);
  }
  servers.clear();
  while (threads() > at_first) usleep(1000);
  EXPECT_THAT(At(*mounts.List(), "/nfs/a9").note, HasSubstr("not connected"));
}

SANDBOX_TEST(MountsOfHost, ThoseOfPodsAreLeftOutUnlessTheyAloneHoldData) {
  const std::string pod = "/var/lib/kubelet/pods/u1";
  EXPECT_THAT(
      Listed(
          "1/mountinfo",
          fmt::format("21 20 0:5 / /sys rw - sysfs sysfs rw\n"
                      "20 1 8:1 / / rw shared:1 master:2 - ext4 /dev/sda1 rw\n"
                      "22 20 0:6 / /mnt/auto rw - autofs systemd-1 rw\n"
                      "23 20 0:7 / /mnt/my\\040data rw - nfs4 filer:/a\\040b ro,vers=4.2\n"
                      "24 20 0:8 / {0}/volumes/kubernetes.io~projected/token rw - tmpfs tmpfs rw\n"
                      "25 20 8:1 /data {0}/volume-subpaths/v/main/0 rw - ext4 /dev/sda1 rw\n"
                      "26 20 0:9 / {0}/volumes/kubernetes.io~nfs/v rw - nfs filer:/b rw\n"
                      "27 20 0:9 /x {0}/volume-subpaths/w/main/1 rw - nfs filer:/b/x rw\n"
                      "28 20 0:10 / /run/containerd/io.containerd.runtime.v2.task/k8s.io/c/rootfs "
                      "rw - overlay overlay rw\n"
                      "29 20 8:16 / /var/lib/containerd ro - xfs /dev/sdb rw\n"
                      "30 20 0:4 net:[4026532] /run/netns/cni-1 rw - nsfs nsfs rw\n"
                      "garbled line of five words\n",
                      pod)),
      ElementsAre("/ ext4 /dev/sda1", "/mnt/my data nfs4 filer:/a b ro",
                  "/var/lib/containerd xfs /dev/sdb ro",
                  pod + "/volumes/kubernetes.io~nfs/v nfs filer:/b"));
}

SANDBOX_TEST(MountsOfHost, ACopyOfMountsWillDo) {
  EXPECT_THAT(Mounts("/made-up").List().error().message, HasSubstr("/made-up/proc/1/mountinfo"));
  sandbox::MountNew("tmpfs", "/made-up/data", "size=1m");
  EXPECT_THAT(
      Listed("mounts",
             "/dev/a /data ext4 rw 0 0\n/dev/b /data xfs ro,noatime 0 0\n/dev/c / ext4 rw 0 0\n"),
      ElementsAre("/ ext4 /dev/c", "/data xfs /dev/b ro"));
  EXPECT_EQ(At(*Mounts("/made-up").List(), "/data").total_bytes, 1 << 20);
}

SANDBOX_TEST(MountsOfHost, TheListHasALimit) {
  std::string text;
  for (int i = 0; i < 300; ++i) text += fmt::format("/dev/d{0} /m{0} ext4 rw 0 0\n", i);
  EXPECT_EQ(Listed("mounts", text).size(), kMostMounts);
  EXPECT_EQ(Mounts("/made-up").List()->left_out, 44);
}

}  // namespace
}  // namespace xpuview::host
