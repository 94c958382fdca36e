#include "cli/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace xpuview::cli {
namespace {

Failure SystemFailure() { return Fail("{}", std::strerror(errno)); }

// Closes the descriptor.
Status Fill(int descriptor, bool compress, bool is_regular, FunctionRef<Status(Write)> produce) {
  gzFile file = gzdopen(dup(descriptor), compress ? "wb" : "wbT");
  Status status = file == nullptr ? SystemFailure() : produce([&](std::string_view text) -> Status {
    return gzfwrite(text.data(), 1, text.size(), file) == text.size() ? Status() : SystemFailure();
  });
  if (file != nullptr && gzclose(file) != Z_OK && status) status = SystemFailure();
  if (status && is_regular && fsync(descriptor) != 0) status = SystemFailure();
  close(descriptor);
  return status;
}

Status Replace(const std::string& path, FunctionRef<Status(Write)> produce) {
  constexpr mode_t kAnyone = 0666;
  const bool compress = path.ends_with(".gz");
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // A pipe or a device is written to, not replaced.
  if (exists && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? SystemFailure()
                          : Fill(descriptor, compress, /*is_regular=*/false, produce);
  }
  std::error_code ignored;
  const std::string target = exists ? std::filesystem::canonical(path, ignored).string() : path;
  const std::string draft = fmt::format("{}.{}.part", target, getpid());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              exists ? old.st_mode & kAnyone : kAnyone);
  if (descriptor < 0) return SystemFailure();
  Status status = Fill(descriptor, compress, /*is_regular=*/true, produce);
  if (status && std::rename(draft.c_str(), target.c_str()) != 0) status = SystemFailure();
  if (!status) unlink(draft.c_str());
  return status;
}

}  // namespace

Status WriteFile(const std::string& path, FunctionRef<Status(Write)> produce) {
  const Status status = Replace(path, produce);
  return status ? status : Within("cannot write " + path, status.error());
}

}  // namespace xpuview::cli
