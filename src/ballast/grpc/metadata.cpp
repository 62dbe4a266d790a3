#include "ballast/grpc/metadata.hpp"

#include <algorithm>
#include <map>

#include "ballast/context/facts.hpp"

namespace ballast {
namespace {

HeaderList listed(const std::multimap<grpc::string_ref, grpc::string_ref>& metadata, HeaderList list = {}) {
  for (const auto& [name, value] : metadata)
    list.emplace_back(std::string{name.begin(), name.end()}, std::string{value.begin(), value.end()});
  return list;
}

/// gRPC takes only small letters.
std::string key_for(std::string name) {
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return name;
}

/// gRPC's own `deadline()` overflows on the longest timeouts, which can put them in the past.
Duration time_until(gpr_timespec deadline) {
  const gpr_timespec left = gpr_convert_clock_type(deadline, GPR_TIMESPAN);
  if (left.tv_sec < 0) return Duration::zero();
  const std::chrono::seconds whole{left.tv_sec};
  return whole < std::chrono::floor<std::chrono::seconds>(forever) ? whole + Duration{left.tv_nsec} : forever;
}

}  // namespace

Context context_of(const grpc::ServerContextBase& call, Caller caller) {
  const HeaderList metadata = listed(call.client_metadata());
  Context context =
      Context::read([&](std::string_view name) { return value_of(metadata, name).value_or(""); }, caller);
  context.deadline = std::min(context.deadline, after(Clock{}.now(), time_until(call.raw_deadline())));
  return context;
}

Header baggage_of(const grpc::ServerContextBase& call) {
  std::string value = value_of(listed(call.client_metadata()), context::baggage_field).value_or("");
  // A caller must not be able to make the calls below malformed.
  if (!detail::is_printable(value)) value.clear();
  return {std::string{context::baggage_field}, std::move(value)};
}

namespace detail {

std::optional<std::string> flaw_in_metadata(const HeaderList& metadata) {
  for (const auto& [name, value] : metadata) {
    const std::string key = key_for(name);
    if (key.empty() || key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos)
      return "a key of the metadata has more than letters, digits, hyphens, underscores and dots";
    if (key == "grpc-timeout") return "grpc-timeout follows from the deadline; leave it out of the metadata";
    if (!key.ends_with("-bin") && !is_printable(value)) {
      return "the metadata " + key +
             " is not printable ASCII; only a key that ends in -bin takes other bytes";
    }
  }
  return std::nullopt;
}

void add_metadata(grpc::ClientContext& context, const HeaderList& metadata) {
  for (const auto& [name, value] : metadata) context.AddMetadata(key_for(name), value);
}

HeaderList reply_metadata(const grpc::ClientContext& context) {
  return listed(context.GetServerInitialMetadata(), listed(context.GetServerTrailingMetadata()));
}

}  // namespace detail
}  // namespace ballast
