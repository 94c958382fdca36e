#include <sys/mman.h>

#include <thread>

#include "cache/test_node.h"

namespace xpuview::cache {
namespace {

struct Used : TestNode {
  Used() { Make({"a", "a-2", "b"}); }

  // The names of those that are used, and after a `?` of those that may be.
  std::string InUse() {
    Pass();
    std::string names;
    for (const Dataset& dataset : survey.list.datasets) {
      if (dataset.used == false) continue;
      names += fmt::format("{}{}{}", names.empty() ? "" : " ", dataset.used ? "" : "?",
                           fs::path(dataset.path).filename().string());
    }
    return names;
  }
  std::string InUseWith(const std::function<void()>& act) {
    const Sleeper sleeper(act);
    return InUse();
  }
  static void Map(const std::string& path) {
    const host::Descriptor file(Open(path));
    Must(mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.get(), 0) == MAP_FAILED ? -1 : 0, "map");
  }
};

SANDBOX_TEST(Used, ByAProcess) {
  EXPECT_EQ(InUse(), "");
  Write("/data/cache/b/new\nline", "1");
  fs::copy_file("/bin/sleep", "/data/cache/b/sleep");
  EXPECT_EQ(InUseWith([] { Open("/data/cache/a/sub/file"); }), "a");
  EXPECT_EQ(InUseWith([] { Open("/data/cache/a-2"); }), "a-2");
  EXPECT_EQ(InUseWith([] { Map("/data/cache/b/new\nline"); }), "b");
  EXPECT_EQ(InUseWith([] { fs::current_path("/data/cache/a/sub"); }), "a");
  EXPECT_EQ(InUseWith([] { execl("/data/cache/b/sleep", "sleep", "300", nullptr); }), "b");
  EXPECT_EQ(InUseWith([] { fs::current_path("/data/cache"), Open("/data"); }), "");
  Open("/data/cache/a/sub/file");
  EXPECT_EQ(InUse(), "") << "the agent's own";
}

SANDBOX_TEST(Used, ButNotCountedWhileADescriptorOnlyNamesIt) {
  Sleeper mounter([] { Open("/data/cache/a/sub", O_PATH); }, [] { Open("/data/cache/a/sub"); });
  EXPECT_EQ(InUse(), "a");
  EXPECT_THAT(Delete("/data/cache/a"), HasSubstr("it is used by " + mounter.name()));
  EXPECT_EQ(Get("a").uses, 0);
  mounter.DoNext();
  EXPECT_EQ(InUse(), "a");
  EXPECT_EQ(Get("a").uses, 1);
}

SANDBOX_TEST(Used, ByAProcessThatWakes) {
  Sleeper opener([] {}, [] { std::thread([] { Open("/data/cache/a/sub/file"); }).join(); });
  Sleeper mapper([] {}, [] { Map("/data/cache/b/sub/file"); });
  EXPECT_EQ(InUse(), "");
  opener.DoNext();
  mapper.DoNext();
  EXPECT_EQ(InUse(), "a b");
  EXPECT_THAT(Get("a").used_by, ElementsAre(opener.name()));
}

SANDBOX_TEST(Used, WhenMovedInUnderASleepingProcess) {
  Write("/data/download/file", "1");
  const Sleeper writer([] { Open("/data/download/file"); });
  EXPECT_EQ(InUse(), "");
  fs::rename("/data/download", "/data/cache/c");
  EXPECT_EQ(InUse(), "c");
}

SANDBOX_TEST(Used, ByAThreadThatOutlivesTheFirst) {
  const pid_t pid = Must(fork(), "fork");
  if (pid == 0) {
    Open("/data/cache/a/sub/file");
    std::thread([] { pause(); }).detach();
    syscall(SYS_exit, 0);
  }
  while (host::ReadValue(fmt::format("/proc/{}/stat", pid)).find(") Z ") == std::string::npos) {
    usleep(1000);
  }
  EXPECT_EQ(InUse(), "a");
}

SANDBOX_TEST(Used, InAnyMountNamespace) {
  Write("/elsewhere/a/file", "1");
  EXPECT_EQ(InUseWith([] {
              sandbox::Contain({{"/", "/in"}}), Open("/in/data/cache/b/sub/file");
            }),
            "b");
  EXPECT_EQ(InUseWith([] {
              sandbox::Contain({{"/data/cache/a/sub/file", "/f"}}), Map("/f");
            }),
            "a");
  EXPECT_EQ(
      InUseWith([] { Open("/data/cache/b/sub/file"), Must(unshare(CLONE_NEWNS), "unshare"); }),
      "b");
  EXPECT_EQ(InUseWith([] { Must(chroot("/data") | chdir("/cache/a"), "chroot"); }), "a");
  EXPECT_EQ(InUseWith([] {
              sandbox::Contain({{"/elsewhere", "/data/cache"}});
              Open("/data/cache/a/file"), Map("/data/cache/a/file"),
                  fs::current_path("/data/cache/a");
            }),
            "")
      << "the same path, of another file";
}

SANDBOX_TEST(Used, ByTheMountsOfAContainerThatNoCgroupNames) {
  const auto service = [] { Must(unshare(CLONE_NEWNS), "unshare"), Bind("/data", "/data"); };
  EXPECT_EQ(InUseWith(service), "");
  const Sleeper container([] {
    sandbox::Contain({{"/data/cache/b", "/in"}});
    if (fork() == 0) pause();
  });
  EXPECT_EQ(InUse(), "b");
  EXPECT_EQ(Get("b").uses, 1);
  EXPECT_EQ(Delete("b"), "refused: it is used by " + container.name());
}

SANDBOX_TEST(Used, NotByAViewOfTheWholeHostWhereTheCacheHasItsOwnDisk) {
  sandbox::MountNew("tmpfs", "/data/cache");
  Make({"a"});
  EXPECT_EQ(InUseWith([] { sandbox::Contain({{"/", "/hostfs"}}); }), "");
  EXPECT_EQ(InUseWith([] { sandbox::Contain({{"/data", "/data"}}); }), "a");
}

// The second device is what a mount with other options gets.
SANDBOX_TEST(Used, OnNfsByTheFolderInAMountsSource) {
  const auto line = [](int id, int device, const char* path, const char* source, int port = 0) {
    return fmt::format("{} 1 0:{} / {} rw - nfs4 {} rw,port={},addr=10.0.0.1\n", id, device, path,
                       source, port);
  };
  const std::string host =
      "1 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + line(2, 50, "/cache", "nas:/export/cache/");
  Write("/data/proc/1/mountinfo", host);
  Write("/data/proc/7/comm", "python\n");
  Write("/data/proc/7/mountinfo",
        "3 3 0:9 / / rw - overlay overlay rw\n" + line(4, 50, "/a", "nas:/export/cache/a") +
            line(5, 50, "/other", "nas:/export/other") + line(7, 52, "/tunnel", "nas:/", 20049) +
            line(6, 51, "/b", "10.0.0.1://export/cache/b/sub"));
  options.host_root = "/data";
  EXPECT_EQ(InUse(), "a b");
}

SANDBOX_TEST(Used, AfterTheFolderThatIsMountedHasBeenRenamed) {
  Write("/team/a/file", "1");
  Write("/team/b/file", "1");
  Bind("/team", "/data/cache");
  const Sleeper reader([] { Open("/data/cache/a/file"); });
  EXPECT_EQ(InUse(), "a");
  fs::rename("/team", "/renamed");
  EXPECT_EQ(Delete("a"), "refused: it is used by " + reader.name());
  fs::rename("/renamed", "/again");
  const Sleeper next([] { Open("/data/cache/b/file"); });
  Pass(40);
  EXPECT_EQ(InUse(), "a b");
}

SANDBOX_TEST(Used, ADeadMountElsewhereHoldsNothingUp) {
  const host::Descriptor server(sandbox::MountDead("/nfs"));
  containers = {{ContainerOf("train", {"/nfs/some/folder", "/data/cache/b"})}};
  EXPECT_EQ(InUseWith([] { Open("/nfs", O_PATH), Open("/data/cache/a"); }), "a b");
}

SANDBOX_TEST(Used, AsTheRuntimeTells) {
  fs::create_symlink("/data/cache/b", "/data/shortcut");
  fs::create_symlink("a", "/data/cache/latest");
  Bind("/data/cache/a-2/sub", "/var/lib/kubelet/pods/u/volume-subpaths/v/main/0");
  int pods = 0;
  const auto mounting = [&](const std::string& path) {
    containers = {{ContainerOf(std::to_string(++pods), {path})}};
    return InUse();
  };
  EXPECT_EQ(mounting("/data/cache/a/"), "a");
  EXPECT_THAT(Get("a").used_by, ElementsAre("ml/1"));
  EXPECT_EQ(mounting("/data/cache/a/sub/file"), "a");
  EXPECT_EQ(mounting("/data"), "a a-2 b latest");
  EXPECT_EQ(mounting("/"), "a a-2 b latest");
  EXPECT_EQ(mounting("/data/shortcut/sub"), "b");
  EXPECT_EQ(mounting("/data/cache/latest"), "a latest");
  EXPECT_EQ(mounting("/var/lib/kubelet/pods/u/volume-subpaths/v/main/0"), "a-2");
  EXPECT_EQ(mounting("/data/cache2"), "");
}

SANDBOX_TEST(Used, ByAPodThatHasItsVolumeAndNoContainerYet) {
  const std::string volume =
      "/var/lib/kubelet/pods/" + UidOf("next") + "/volumes/kubernetes.io~local-volume/pv";
  Bind("/data/cache/b", volume);
  EXPECT_EQ(InUse(), "b");
  containers = {{ContainerOf("next", {volume})}};
  EXPECT_EQ(InUse(), "b");
  EXPECT_THAT(Get("b").used_by, ElementsAre("ml/next"));
  containers.emplace();
  ASSERT_EQ(umount(volume.c_str()), 0);
  EXPECT_EQ(InUse(), "");
  EXPECT_EQ(Get("b").uses, 1);
}

SANDBOX_TEST(Used, AsAPodsOwnMountsTell) {
  const Sleeper pod([] { sandbox::Contain({{"/data/cache/b/sub", "/input"}}); });
  pod.JoinPod(UidOf("train"));
  EXPECT_EQ(InUse(), "b");
  EXPECT_THAT(Get("b").used_by, ElementsAre("pod " + UidOf("train")));
  containers = {{ContainerOf("train", {})}};
  containers->front().is_running = true;
  EXPECT_EQ(InUse(), "b");
  EXPECT_THAT(Get("b").used_by, ElementsAre("ml/train"));
  EXPECT_EQ(Get("b").uses, 1);
}

SANDBOX_TEST(Used, NotByAPodThatIsStillInACopyOfTheHostsMounts) {
  const Sleeper starting([] { Must(unshare(CLONE_NEWNS), "unshare"); });
  starting.JoinPod(UidOf("starting"));
  EXPECT_EQ(InUse(), "");
}

SANDBOX_TEST(Used, NotByTheMountsOfIgnoredPodsOrOurOwn) {
  Sleeper monitor([] { sandbox::Contain({{"/", "/host"}}); }, [] { Open("/host/data/cache/b"); });
  monitor.JoinPod(UidOf("monitor-x"));
  containers = {{ContainerOf("monitor-x", {"/"}), ContainerOf("agent", {"/"})}};
  Write("/var/lib/kubelet/pods/" + UidOf("agent") + "/etc-hosts", "");
  sandbox::InChild([&] {
    sandbox::Contain(
        {{"/", "/host"}, {"/var/lib/kubelet/pods/" + UidOf("agent") + "/etc-hosts", "/etc/hosts"}});
    options.host_root = "/host";
    options.roots = {"/host/data/cache"};
    options.ignored_pods = {"m", "ml/other"};
    EXPECT_EQ(InUse(), "a a-2 b");
    EXPECT_THAT(Get("a").used_by, ElementsAre("ml/monitor-x"));
    options.ignored_pods = {"ml/monitor"};
    Restart();
    monitor.DoNext();
    EXPECT_EQ(InUse(), "b");
    EXPECT_EQ(Delete("a", {.wanted = {{"/", "ml/agent"}, {"/", "ml/monitor-y"}}}), "deleted");
  });
}

SANDBOX_TEST(Used, IsUnknownWhileTheRuntimeFails) {
  const Sleeper reader([] { Open("/data/cache/a"); });
  containers = Fail("it timed out");
  EXPECT_EQ(InUse(), "a ?a-2 ?b");
  EXPECT_EQ(survey.trouble, "use is unknown: the container runtime fails: it timed out");
  EXPECT_EQ(Get("b").unused_since, std::nullopt);
  EXPECT_THAT(Delete("b"), HasSubstr("refused: its use is unknown"));
  EXPECT_THAT(Carry({.unused_for = 0}).at(0).reason, HasSubstr("cannot tell which"));
  containers.emplace();
  EXPECT_EQ(InUse(), "a");
  containers = FailAs(ErrorKind::kNotFound, "its socket is gone");
  EXPECT_EQ(InUse(), "a ?a-2 ?b");
}

SANDBOX_TEST(Used, IsUnknownIfProcessesAreHidden) {
  containers = {{ContainerOf("train", {"/data/cache/a"})}};
  containers->front().is_running = true;
  EXPECT_EQ(InUse(), "a ?a-2 ?b");
  EXPECT_THAT(survey.trouble, HasSubstr("hostPID"));

  containers.emplace();
  options.host_root = "/data";
  for (const char* complaint : {"cannot list /data/proc", "does not show the host's processes"}) {
    Restart();
    EXPECT_EQ(InUse(), "?a ?a-2 ?b");
    EXPECT_THAT(survey.trouble, HasSubstr(complaint));
    fs::create_directory("/data/proc");
  }

  options.host_root = "/";
  sandbox::InChild([&] {
    Must(setuid(1000), "give up root");
    Restart();
    EXPECT_EQ(InUse(), "?a ?a-2 ?b");
    EXPECT_THAT(survey.trouble, HasSubstr("process 1 cannot be looked into"));
  });
}

SANDBOX_TEST(Used, AsACopyOfProcTells) {
  Write("/data/proc/7/comm", "python\n");
  fs::create_directory("/data/proc/7/fd");
  fs::create_symlink("/cache/b/sub/file", "/data/proc/7/fd/3");
  options.host_root = "/data";
  EXPECT_EQ(InUse(), "b");
  EXPECT_THAT(Get("/cache/b").used_by, ElementsAre("process python (7)"));
}

SANDBOX_TEST(Used, AsTheRuntimeTellsBesideACopyOfProc) {
  Write("/copy/proc/7/comm", "python\n");
  fs::create_directory("/copy/proc/7/fd");
  fs::create_symlink("/data/cache/a", "/data/link");
  options.host_root = "/copy";
  containers = {{ContainerOf("train", {"/data/link"})}};
  containers->front().is_running = true;
  EXPECT_EQ(InUse(), "a");
  containers->push_back(ContainerOf("part", {"/var/lib/kubelet/pods/u/volume-subpaths/v/main/0"}));
  EXPECT_EQ(InUse(), "a ?a-2 ?b");
  EXPECT_THAT(Delete("b"), HasSubstr("does not show what pod ml/part has mounted"));
}

SANDBOX_TEST(Used, AndNamedAsItsRootWasGiven) {
  Write("/data/proc/7/comm", "python\n");
  fs::create_directory("/data/proc/7/fd");
  fs::create_symlink("/cache/b/sub/file", "/data/proc/7/fd/3");
  options.host_root = "/data";
  EXPECT_EQ(Delete("/data/cache/b"), "refused: it is used by process python (7)");
  EXPECT_EQ(Delete("/data/cache/../cache/a"), "refused: a name may not have `..` in it");
  EXPECT_EQ(Delete("/data/cache/a"), "deleted");
  EXPECT_EQ(last.id, "/cache/a");
}

SANDBOX_TEST(Used, ProcessesThatComeAndGoLeaveNoDoubt) {
  const Sleeper churn([] {
    std::thread([] {
      while (true) {
        if (fork() == 0) _exit(0);
        wait(nullptr);
      }
    }).detach();
  });
  for (int i = 0; i < 300; ++i) {
    Pass(1);
    ASSERT_EQ(survey.trouble, "");
  }
}

}  // namespace
}  // namespace xpuview::cache
