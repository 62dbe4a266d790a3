#include "ballast/library/attempt.hpp"

namespace ballast {

/// A stop source, wired to the deadline and to the caller's token for as long as it lives.
struct Attempt::Fuse {
  struct Fire {
    std::stop_source source;
    void operator()() const { std::stop_source{source}.request_stop(); }
  };

  explicit Fuse(const Attempt& attempt)
      : relay{attempt.stop_, Fire{source}}, alarm{attempt.clock_.alarm(attempt.deadline, Fire{source})} {}

  std::stop_source source;
  std::stop_callback<Fire> relay;
  std::unique_ptr<detail::Alarm> alarm;
};

[[gnu::noinline]] void Attempt::Defuse::operator()(Fuse* fuse) const { delete fuse; }

void Attempt::write_headers(const HeaderWriter& header, std::string_view baggage) const {
  context().write(header, baggage, clock_);
  if (tie_) header(context::tie_field, tie_->text());
}

std::stop_token Attempt::stop_token() const {
  if (watch_ == Watch::driver) return stop_;
  std::call_once(lit_, [this] { fuse_.reset(new Fuse{*this}); });
  return fuse_->source.get_token();
}

}  // namespace ballast
