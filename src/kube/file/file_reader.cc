#include "kube/file/file_reader.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "kube/decode/json_stream.h"
#include "kube/file/joined_text.h"
#include "kube/file/sniff.h"
#include "kube/file/yaml_stream.h"

namespace xpuview::kube {
namespace {

namespace fs = std::filesystem;

// Every cluster has default, kube-system, kube-public and kube-node-lease.
constexpr std::size_t kBuiltInNamespaces = 4;

bool IsDataFile(const fs::path& path) {
  const std::string lower = Lowercase(path.filename().string());
  std::string_view name = lower;
  ConsumeSuffix(name, ".gz");
  return name.ends_with(".json") || name.ends_with(".yaml") || name.ends_with(".yml") ||
         name.ends_with(".jsonl") || name.ends_with(".ndjson");
}

// Hidden entries are skipped: macOS leaves `._name.json` beside what it archives.
Result<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (IsDataFile(entry->path()) && !entry->is_directory(ignored)) {
      files.push_back(entry->path().string());
    }
  }
  if (error) return Fail("cannot list the folder: {}", error.message());
  if (files.empty()) return Fail("the folder holds no .json, .jsonl or .yaml files");
  std::sort(files.begin(), files.end());
  return files;
}

class Session {
 public:
  Session(Sink& sink, const ByteCounter& count) : sink_(sink), count_(count) {}

  Status ReadPath(const std::string& path) {
    std::error_code ignored;
    if (path == "-" || !fs::is_directory(path, ignored)) return ReadFile(path);
    const Result<std::vector<std::string>> files = ListFolder(path);
    if (!files) return Within(path, files.error());
    for (const std::string& file : *files) RETURN_IF_ERROR(ReadFile(file));
    return {};
  }

  Result<SavedObjects> Finish() {
    for (const auto& [list, file] : paged_files_) {
      if (contents_.ended_lists.contains(list)) continue;
      return Fail(
          "{}: a list is cut short: it is one page, and metadata.continue says that more follow. "
          "Save it without `limit`, or add the other pages",
          file);
    }
    std::int64_t promised = 0;
    for (const SnapshotHeader& header : contents_.snapshots) {
      promised += header.records + header.scheduling_records.value_or(0);
    }
    if (promised != static_cast<std::int64_t>(contents_.snapshot_records)) {
      return Fail("a snapshot is not whole: it was written with {} records, and has {}", promised,
                  contents_.snapshot_records);
    }
    std::size_t readings = contents_.readings.size();
    bool is_whole = true;
    for (const SnapshotHeader& header : contents_.snapshots) {
      is_whole &= static_cast<std::size_t>(header.readings) <= readings;
      readings -= static_cast<std::size_t>(header.readings);
    }
    if (!is_whole || readings > 0) {
      return Fail("a snapshot is not whole: its {} are not as many as it was written with",
                  Plural(contents_.readings.size(), "reading"));
    }
    std::int64_t hosts = 0;
    for (const SnapshotHeader& header : contents_.snapshots) hosts += header.hosts.value_or(0);
    if (hosts != std::ssize(contents_.hosts)) {
      return Fail("a snapshot is not whole: it was written with {} agents' reports, and has {}",
                  hosts, contents_.hosts.size());
    }
    saved_.hosts = std::move(contents_.hosts);
    saved_.readings = std::move(contents_.readings);
    saved_.snapshots = std::move(contents_.snapshots);
    saved_.listed = contents_.listed;
    // A dump has a list of each kind for each namespace, with the pods last.
    const std::size_t dumped = contents_.controller_lists;
    const std::size_t pod_lists = contents_.typed_lists[static_cast<std::size_t>(Kind::kPod)];
    saved_.some_namespaces_only = dumped > 0 && pod_lists > 0 &&
                                  (dumped < kBuiltInNamespaces || pod_lists < dumped ||
                                   (dump_folders_ > 0 && !saw_kube_public_));
    return saved_;
  }

 private:
  Status ReadFile(const std::string& path) {
    const std::string name = path == "-" ? "standard input" : path;
    const std::size_t documents = contents_.documents;
    const std::size_t controller_lists = contents_.controller_lists;
    const std::size_t snapshots = contents_.snapshots.size();
    ObjectReader reader(sink_, contents_);
    const Status status = OpenFile(path, count_).and_then([&](std::unique_ptr<ByteSource> source) {
      return ReadDocuments(std::move(source), reader);
    });
    if (!status) return Within(name, status.error());
    if (contents_.documents == documents) {
      return Fail("{}: it is empty. Did the command that wrote it fail?", name);
    }

    if (contents_.unidentified > 0) {
      saved_.unidentified.emplace_back(name, std::exchange(contents_.unidentified, 0));
    }
    for (const std::string& list : std::exchange(contents_.continued_lists, {})) {
      paged_files_.emplace(list, name);
    }
    if (contents_.controller_lists == controller_lists + 1) {
      ++dump_folders_;
      saw_kube_public_ |= fs::path(path).parent_path().filename() == "kube-public";
    }
    if (struct stat info{}; path != "-" && contents_.snapshots.size() == snapshots &&
                            stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode)) {
      saved_.oldest_file =
          std::min<Time>(saved_.oldest_file.value_or(info.st_mtime), info.st_mtime);
    }
    return {};
  }

  Sink& sink_;
  const ByteCounter& count_;
  Contents contents_;
  SavedObjects saved_;
  std::map<std::string, std::string> paged_files_;  // By list.
  std::size_t dump_folders_ = 0;
  bool saw_kube_public_ = false;
};

}  // namespace

Status ReadDocuments(std::unique_ptr<ByteSource> source, DocumentHandler& handler) {
  ASSIGN_OR_RETURN(source, AsText(std::move(source)));
  ASSIGN_OR_RETURN(const std::string_view start, source->Peek(kSniffBytes));
  ASSIGN_OR_RETURN(const Syntax syntax, Sniff(start));
  if (syntax == Syntax::kYaml) return ReadYaml(*WithoutJoints(std::move(source)), handler);
  JsonStream stream(handler);
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view chunk, source->Next());
    if (chunk.empty()) return stream.Finish();
    RETURN_IF_ERROR(stream.Feed(chunk));
  }
}

Result<SavedObjects> ReadFiles(const std::vector<std::string>& paths, Sink& sink,
                               const ByteCounter& count) {
  Session session(sink, count);
  sink.BeginSync();
  for (const std::string& path : paths) RETURN_IF_ERROR(session.ReadPath(path));
  ASSIGN_OR_RETURN(SavedObjects saved, session.Finish());
  sink.CommitSync();
  return saved;
}

}  // namespace xpuview::kube
