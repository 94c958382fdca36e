#include "metrics/scrape.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/text.h"
#include "kube/file/byte_source.h"
#include "metrics/exposition.h"
#include "metrics/query_reply.h"

namespace xpuview::metrics {
namespace {

// What a source that was read to its end comes to.
Harvest HarvestOf(std::string_view kind, const std::string& name, Collector collector,
                  const std::string& bad_lines) {
  Harvest harvest{.survey = {.attempted = true}};
  std::vector<std::string> flaws = collector.Flaws();
  const bool any_nameless = !flaws.empty();
  AddUnique(flaws, bad_lines);
  for (const std::string& flaw : flaws) {
    harvest.Warn("bad-reading", name, fmt::format("{}: {}", name, flaw));
  }
  harvest.observations = std::move(collector).Finish();
  if (harvest.observations.empty()) {
    harvest.NoteFailure(
        kind, name,
        {.message = any_nameless
                        ? "its series name no card. Have the exporter label them with a UUID"
                        : "it has no series of any exporter that we know. Check that it "
                          "is an accelerator's exporter, and that it sees its cards"});
  }
  return harvest;
}

Harvest ScrapeOne(net::HttpClient& http, const ScrapeTarget& target, Milliseconds timeout,
                  const Stop& stop) {
  const Time now = Now();
  Collector collector({now, now}, target.origin);
  ExpositionParser parser([&](const Series& series) { collector.Add(series); });
  Harvest harvest;
  if (const Status read = Fetch(http, target.channel, "", timeout, stop, parser); !read) {
    harvest.NoteFailure(kExporterKind, target.channel.name, read.error());
    return harvest;
  }
  harvest = HarvestOf(kExporterKind, target.channel.name, std::move(collector), parser.Flaws());
  for (Observation& seen : harvest.observations) {
    if (!seen.reading.at) seen.reading.at = now;
  }
  return harvest;
}

// Returns what is wrong with its lines, if that costs only them.
Result<std::string> FeedFile(const std::string& path, Collector& collector) {
  constexpr std::size_t kStartBytes = 256;
  ASSIGN_OR_RETURN(auto source, kube::OpenFile(path));
  ASSIGN_OR_RETURN(source, kube::AsText(std::move(source)));
  ASSIGN_OR_RETURN(const std::string_view start, source->Peek(kStartBytes));
  if (start.empty()) return Fail("it is empty. Check the command that wrote it");
  const SeriesSink add = [&](const Series& series) { collector.Add(series); };
  ExpositionParser text(add);
  QueryReply reply(add);
  const bool is_reply =
      Trim(start).starts_with('{') && Contains(start.substr(0, kStartBytes), "\"status\"");
  kube::StreamDecoder& decoder = is_reply ? static_cast<kube::StreamDecoder&>(reply) : text;
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view chunk, source->Next());
    if (chunk.empty()) break;
    RETURN_IF_ERROR(decoder.Feed(chunk));
  }
  if (const Status ended = decoder.Finish(); !ended) {
    return Fail("{}. To save a scrape: curl http://NODE:9400/metrics > scrape.txt",
                ended.error().message);
  }
  return text.Flaws();
}

}  // namespace

Harvest Scrape(const std::vector<ScrapeTarget>& targets, Milliseconds timeout, const Stop& stop) {
  constexpr int kMostTimeouts = 6;
  const Milliseconds start = Uptime();
  std::atomic<Milliseconds> last_answer = start;
  std::atomic<std::size_t> next = 0;
  std::vector<Harvest> harvests(targets.size());
  const auto work = [&] {
    net::HttpClient http;
    for (std::size_t i = next++; i < targets.size(); i = next++) {
      const Milliseconds began = Uptime();
      if (began - last_answer >= timeout || began - start >= kMostTimeouts * timeout) {
        harvests[i].NoteFailure(kExporterKind, targets[i].channel.name,
                                {.message = "it was not tried, as others had timed out. Raise "
                                            "--metrics-timeout, or use a Prometheus"});
        continue;
      }
      harvests[i] = ScrapeOne(http, targets[i], timeout, stop);
      if (Uptime() - began < timeout - timeout / 10) last_answer = Uptime();
    }
  };
  std::vector<std::thread> workers(std::min(targets.size(), kMostScrapesAtOnce));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();

  Harvest all;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (SourceReport& report : std::exchange(harvests[i].survey.sources, {})) {
      all.silent.emplace_back(targets[i].origin, std::move(report));
    }
    all.Add(std::move(harvests[i]));
  }
  return all;
}

Harvest ReadMetricsFile(const std::string& path, Time as_of) {
  const std::string name = path == "-" ? "standard input" : path;
  struct stat info {};
  const bool is_dated = path != "-" && stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode);
  const Time written = is_dated ? info.st_mtime : as_of;
  Collector collector({std::min(as_of, written), std::max(as_of, written)}, {name});
  const Result<std::string> bad_lines = FeedFile(path, collector);
  Harvest harvest;
  if (!bad_lines) {
    harvest.NoteFailure(kFileKind, name, bad_lines.error());
    return harvest;
  }
  harvest = HarvestOf(kFileKind, name, std::move(collector), *bad_lines);
  for (Observation& seen : harvest.observations) seen.target.is_saved = true;
  // Saving two files by hand takes a while, and copying them shifts their times.
  constexpr Time kFarApart = 3600;
  if (as_of - written > kFarApart && !harvest.observations.empty()) {
    harvest.Warn("stale-reading", name,
                 fmt::format("{} was written {} before the cluster was read, so its values may be "
                             "those of earlier holders",
                             name, FormatAge(written, as_of)));
  }
  return harvest;
}

}  // namespace xpuview::metrics
