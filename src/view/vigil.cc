#include "view/vigil.h"

namespace xpuview::view {

bool Vigil::AssumeWatched(Time since, const News& first) {
  span_ = {since, since};
  breaks_ = first.breaks;
  follows_on_ = since <= sighted_;
  return follows_on_;
}

bool Vigil::IsBrokenBy(const News& news) const {
  return span_ && (!news.is_current || news.overflowed || news.breaks != breaks_);
}

void Vigil::Note(const News& news) {
  if (span_ && IsBrokenBy(news)) {
    sighted_ = span_->second;
    span_.reset();
    follows_on_ = false;
  }
  breaks_ = news.breaks;
  if (!news.is_current) return;
  span_ = span_ ? Span(span_->first, std::max(news.at, span_->second)) : Span(news.at, news.at);
}

void Vigil::NoteTold() {
  if (span_) told_until_ = span_->second;
}

bool Vigil::IsResuming(Time at) const {
  constexpr Time kReplayTime = 3;
  return !span_ || at <= span_->first + kReplayTime;
}

}  // namespace xpuview::view
