#include "ledger/meter.h"

#include <array>
#include <cmath>

#include "base/json.h"
#include "base/json_syntax.h"
#include "base/text.h"
#include "ledger/shares.h"

namespace xpuview::ledger {
namespace {

template <std::size_t Count>
std::array<Json, Count> ElementsOf(Json array) {
  std::array<Json, Count> elements;
  std::size_t i = 0;
  array.ForEachElement([&](Json element) {
    if (i < Count) elements[i++] = element;
  });
  return elements;
}

template <typename T>
std::string OrNull(std::optional<T> value) {
  return value ? fmt::format("{}", *value) : "null";
}

std::string UnlessZero(std::int64_t value) { return value == 0 ? "" : std::to_string(value); }

// Removes a number, which may be left out for 0, and the separator after it.
std::int64_t TakeNumber(std::string_view& text) {
  std::int64_t value = 0;
  for (; !text.empty() && IsDigit(text[0]); text.remove_prefix(1)) {
    value = value * 10 + (text[0] - '0');
  }
  if (!text.empty()) text.remove_prefix(1);
  return value;
}

bool IsAmount(std::optional<double> value) { return value && std::isfinite(*value) && *value >= 0; }

std::optional<double> AsFraction(std::optional<double> value) {
  return IsAmount(value) ? std::optional(std::min(*value, 1.0)) : std::nullopt;
}

}  // namespace

std::string LoadOpenMeter(const Scope& scope, Id pod) {
  std::string text;
  scope.db.Query("SELECT meter FROM meters WHERE pod = $1", pod).Next(text);
  return text;
}

void SaveOpenMeter(const Scope& scope, Id pod, std::string_view text) {
  if (text.empty()) return scope.db.Run("DELETE FROM meters WHERE pod = $1", pod);
  scope.db.Run(
      "INSERT INTO meters (pod, cluster, meter) VALUES ($1, $2, $3) "
      "ON CONFLICT (pod) DO UPDATE SET meter = excluded.meter",
      pod, scope.cluster, text);
}

Meter Meter::Of(const Scope& scope, const PodRow& pod) {
  if (pod.is_open) return {scope, pod.id, LoadOpenMeter(scope, pod.id)};
  return {scope, pod.id, pod.meter};
}

Meter Meter::Of(const Scope& scope, Id pod) {
  std::string text = LoadOpenMeter(scope, pod);
  if (text.empty()) scope.db.Query("SELECT meter FROM pods WHERE id = $1", pod).Next(text);
  return {scope, pod, text};
}

Meter::Meter(const Scope& scope, Id pod, std::string_view text) : pod_(pod) {
  if (text.empty()) return;
  thread_local JsonParser parser;
  const Result<Json> parsed = parser.Parse(text);
  if (!parsed) {
    scope.db.Abort(xpuview::Within("a meter in the ledger is damaged", parsed.error()).value());
    return;
  }
  const auto parts = ElementsOf<8>(*parsed);
  const auto whole = [](Json value) { return value.AsInt().value_or(0); };
  counted_until_ = whole(parts[0]);
  latest_ = {whole(parts[1]), whole(parts[2]), whole(parts[3]), whole(parts[4])};
  measured_before_ = whole(parts[5]);
  busy_before_ = whole(parts[6]);
  parts[7].ForEachElement([&](Json element) {
    const auto gauge = ElementsOf<7>(element);
    gauges_.push_back({{std::string(gauge[0].StringOrEmpty()), gauge[1].AsInt()},
                       gauge[2].AsDouble().value_or(0),
                       whole(gauge[3]),
                       gauge[4].AsDouble(),
                       whole(gauge[5]) != 0,
                       whole(gauge[6]) != 0});
  });
}

std::string Meter::Encode() const {
  if (counted_until_ == 0 && gauges_.empty()) return "";
  std::string text =
      fmt::format("[{},{},{},{},{},{},{},[", counted_until_, latest_.since, latest_.until,
                  latest_.measured, latest_.busy, measured_before_, busy_before_);
  for (const Gauge& gauge : gauges_) {
    text += &gauge == gauges_.data() ? "[" : ",[";
    AppendJsonString(text, gauge.card.uuid);
    text += fmt::format(",{},{},{},{},{:d},{:d}]", OrNull(gauge.card.index), gauge.busy_seconds,
                        gauge.seconds, OrNull(gauge.peak_memory_bytes), gauge.busy_is_shared,
                        gauge.memory_is_shared);
  }
  return text + "]]";
}

void Meter::Add(const Scope& scope, const PodRow& pod, const UsageFact& fact) {
  if (!pod.scheduled) return;
  const Time begin = fact.at - std::max<Time>(fact.seconds, 0);
  const Time until = std::min(fact.at, pod.ended.value_or(kOpen));
  if (until < std::max(begin, *pod.scheduled)) return;
  Time since = std::max({begin, *pod.scheduled, counted_until_});
  for (const auto& reading : fact.cards) AddToGauge(reading, std::max<Time>(until - since, 0));
  counted_until_ = std::max(counted_until_, until);

  const std::optional<double> busy = AsFraction(fact.busy);
  const Time cut = pod.share_since.value_or(0);
  while (busy && since < until) {
    Time end = std::min(until, (since / kHour + 1) * kHour);
    if (since < cut) end = std::min(end, cut);
    if (since / kHour != latest_.since / kHour || (latest_.since < cut && cut <= since)) {
      FileAway(scope);
    }
    if (latest_.measured == 0) latest_.since = since;
    latest_.until = end;
    latest_.measured += end - since;
    latest_.busy += std::llround(*busy * 1000 * static_cast<double>(end - since));
    since = end;
  }
}

void Meter::AddToGauge(const UsageFact::OnCard& reading, Time seconds) {
  const Hardware card{reading.uuid, reading.index};
  auto gauge = std::find_if(gauges_.begin(), gauges_.end(), [&](const Gauge& known) {
    return IsSameCard(known.card, card) || known.card == card;
  });
  if (gauge == gauges_.end()) gauge = gauges_.insert(gauge, {card});
  FillIn(gauge->card, card);
  if (const auto busy = AsFraction(reading.busy); busy && seconds > 0) {
    gauge->busy_seconds += *busy * static_cast<double>(seconds);
    gauge->seconds += seconds;
    gauge->busy_is_shared |= reading.busy_is_shared;
  }
  const auto& memory = reading.memory_used_bytes;
  if (IsAmount(memory) && memory > gauge->peak_memory_bytes) {
    gauge->peak_memory_bytes = memory;
    gauge->memory_is_shared = reading.memory_is_shared;
  }
}

// Each number is written as its distance from that of a whole hour which follows the last.
void Meter::FileAway(const Scope& scope) {
  if (latest_.measured == 0) return;
  const Time day = latest_.since / kDay * kDay;
  const Time previous_end =
      scope.db.Number("SELECT until FROM usage_days WHERE pod = $1 AND since = $2", pod_, day)
          .value_or(day);
  const Time length = latest_.until - latest_.since;
  scope.db.Run(
      "INSERT INTO usage_days (pod, since, cluster, until, measured_before, busy_ms_before, "
      "stretches) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (pod, since) DO UPDATE SET "
      "until = excluded.until, stretches = usage_days.stretches || excluded.stretches",
      pod_, day, scope.cluster, latest_.until, measured_before_, busy_before_,
      fmt::format("{},{},{},{};", UnlessZero(latest_.since - previous_end),
                  UnlessZero(kHour - length), UnlessZero(length - latest_.measured),
                  UnlessZero(latest_.busy)));
  measured_before_ += latest_.measured;
  busy_before_ += latest_.busy;
  latest_ = {};
}

void Meter::Stretch::AddPartBefore(Time time, Use& use) const {
  if (time <= since || until <= since) return;
  const double part =
      static_cast<double>(std::min(time, until) - since) / static_cast<double>(until - since);
  use.measured += part * static_cast<double>(measured);
  use.busy += part * static_cast<double>(busy);
}

// `busy` is in milliseconds here, so that whole stretches subtract exactly.
Use Meter::Before(const Scope& scope, Time time) const {
  if (time >= latest_.since || measured_before_ == 0) {
    Use use{static_cast<double>(measured_before_), static_cast<double>(busy_before_)};
    latest_.AddPartBefore(time, use);
    return use;
  }
  Use use;
  Stretch stretch;
  std::string_view text;
  sql::Rows rows = scope.db.Query(
      "SELECT since, measured_before, busy_ms_before, stretches FROM usage_days "
      "WHERE pod = $1 AND since <= $2 ORDER BY since DESC LIMIT 1",
      pod_, time);
  rows.Next(stretch.until, use.measured, use.busy, text);
  while (!text.empty()) {
    stretch.since = stretch.until + TakeNumber(text);
    stretch.until = stretch.since + kHour - TakeNumber(text);
    stretch.measured = stretch.until - stretch.since - TakeNumber(text);
    stretch.busy = TakeNumber(text);
    stretch.AddPartBefore(time, use);
  }
  return use;
}

Use Meter::Within(const Scope& scope, Period period) const {
  const Use start = Before(scope, period.since);
  const Use end = Before(scope, period.until);
  return {end.measured - start.measured, (end.busy - start.busy) / 1000};
}

std::vector<UsedCard> Meter::Annotate(const std::vector<HeldCard>& cards) const {
  const auto is_of = [](const Gauge& gauge) {
    return [&gauge](const HeldCard& held) { return IsSameCard(held.card, gauge.card); };
  };
  const auto unnamed = std::count_if(cards.begin(), cards.end(),
                                     [](const HeldCard& held) { return !IsNamed(held.card); });
  std::vector<UsedCard> used;
  used.reserve(cards.size());
  for (const HeldCard& held : cards) {
    UsedCard& card = used.emplace_back(UsedCard{held});
    // The one unnamed entry has the readings that no named card claims, if they cover all of it.
    const bool takes_rest = !IsNamed(held.card) && unnamed == 1;
    double busy = 0;
    double seconds = 0;
    double covered = 0;
    for (const Gauge& gauge : gauges_) {
      if (takes_rest ? std::any_of(cards.begin(), cards.end(), is_of(gauge))
                     : !is_of(gauge)(held)) {
        continue;
      }
      busy += gauge.busy_seconds;
      seconds += static_cast<double>(gauge.seconds);
      covered += gauge.seconds > 0 ? 1 : 0;
      card.busy_is_shared |= gauge.busy_is_shared;
      if (gauge.peak_memory_bytes > card.peak_memory_bytes) {
        card.peak_memory_bytes = gauge.peak_memory_bytes;
        card.memory_is_shared = gauge.memory_is_shared;
      }
    }
    if (seconds > 0 && covered >= held.share.value_or(1)) {
      card.mean_busy = busy / seconds;
    } else if (cards.size() == 1 && latest_.measured > 0) {
      card.mean_busy = static_cast<double>(busy_before_ + latest_.busy) / 1000 /
                       static_cast<double>(measured_before_ + latest_.measured);
    }
  }
  return used;
}

}  // namespace xpuview::ledger
