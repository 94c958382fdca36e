#include "cli/manifest_file.h"

#include <algorithm>

#include "kube/file/byte_source.h"
#include "kube/manifest/manifest.h"

namespace xpuview::cli {

Status LoadManifest(command::Options& options) {
  if (options.names.size() != 1) return {};
  const std::string& path = options.names[0];
  if (path == "-" && (std::ranges::count(options.files, "-") > 0 ||
                      std::ranges::count(options.metrics_files, "-") > 0)) {
    return FailAs(ErrorKind::kUsage, "standard input can be read only once");
  }
  const std::string name = path == "-" ? "standard input" : path;
  const auto source = kube::OpenFile(path);
  if (!source) return Within(name, source.error());
  std::string bytes;
  while (bytes.size() <= kube::kMostManifestBytes) {
    const Result<std::string_view> chunk = (*source)->Next();
    if (!chunk) return Within(name, chunk.error());
    if (chunk->empty()) {
      options.manifest = std::move(bytes);
      return {};
    }
    bytes += *chunk;
  }
  return Fail("{}: it is larger than the limit of {} MiB", name, kube::kMostManifestBytes >> 20);
}

}  // namespace xpuview::cli
