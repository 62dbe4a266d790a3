#include "ballast/config/members.hpp"

#include "ballast/config/address.hpp"
#include "ballast/config/kinds.hpp"
#include "ballast/config/load.hpp"
#include "ballast/config/locations.hpp"
#include "ballast/core/gossip/member.hpp"

namespace ballast::config {
namespace membership {
namespace {

using namespace std::chrono_literals;

constexpr auto gossip_keys = std::to_array<std::string_view>(
    {"members.advertise_gossip", "members.seeds", "members.key_file", "members.interval", "members.phi"});

bool is_anywhere(const Address& address) { return address.host == "0.0.0.0" || address.host == "::"; }

bool is_local(const Address& address) {
  return address.host == "localhost" || address.host == "::1" || address.host.starts_with("127.");
}

Parsed<Address> parse_ip_and_port(std::string_view text) {
  Parsed<Address> address = parse_address(text);
  if (address && !canonical_ip(address->host))
    return std::unexpected{"write an IP address and not a name, as in 10.0.0.5:7946"};
  return address;
}

Parsed<Address> reachable(Parsed<Address> address) {
  if (address && (is_anywhere(*address) || !address->path.empty()))
    return std::unexpected{"write an address that other hosts can reach, as in 10.0.0.5:8080"};
  return address;
}

bool read_mapping(const Field& field, Members& /*members*/) { return field.expect_mapping(); }

/// Its folder is added later. The message never repeats the text, which may hold a password.
bool read_coordinator(const Field& field, std::string& location) {
  if (!field.expect_scalar()) return false;
  const auto parsed = parse_store(field.node->text, StoreUse::leases, {}, field.node->hides_password);
  if (!parsed) field.refuse("cannot be used: " + parsed.error());
  location = field.node->text;
  return parsed.has_value();
}

Kind<Duration> duration_within(Duration least, Duration most, std::string_view otherwise) {
  return only_if(duration(), [=](Duration span) { return span >= least && span <= most; }, otherwise);
}

class Settler {
 public:
  Settler(File& file, Report& report) : file_{file}, members_{file.members}, report_{report} {}

  void check_source() const {
    if (has("members.gossip") == has("members.coordinator")) {
      return object("members", has("members.gossip")
                                   ? "has both `gossip` and `coordinator`; keep only one"
                                   : "needs either `gossip: 10.0.0.5:7946` or `coordinator: "
                                     "etcd://10.0.0.9:2379`, with your own address");
    }
    if (has("members.gossip")) return object("members.ttl", "applies only to `coordinator`; remove it");
    for (const std::string_view key : gossip_keys) object(key, "applies only to `gossip`; remove it");
  }

  void settle_gossip_address() {
    if (has("members.advertise_gossip")) return;
    members_.advertise_gossip = members_.gossip;
    if (is_anywhere(members_.gossip)) {
      object("members.gossip",
             "listens everywhere, so the others cannot tell where to send; write this host's own address, or "
             "add `advertise_gossip`");
    }
  }

  void settle_endpoint() {
    if (!file_.inbound || has("members.advertise")) {
      if (!file_.inbound) object("members.advertise", "has no effect without `inbound`");
      return;
    }
    Address& endpoint = members_.advertise = file_.inbound->listen;
    const Address& gossip = members_.advertise_gossip;
    endpoint.secure = file_.inbound->tls.enabled;
    if (is_anywhere(endpoint) && gossip.is_set()) {
      endpoint.host = gossip.host;
    } else if (!reachable(endpoint) || (is_local(endpoint) && gossip.is_set() && !is_local(gossip))) {
      object("members", "cannot tell other hosts to call " + shown(to_string(file_.inbound->listen)) +
                            ", where `inbound` listens; add `advertise`, as in `advertise: 10.0.0.5:8080`");
    }
  }

  void check_lengths() const {
    const std::size_t size =
        file_.service.size() + members_.zone.size() + to_string(members_.advertise).size();
    if (size > gossip::longest_offer)
      object("members", "can carry 255 bytes of `service`, `zone` and endpoint together; shorten them");
  }

 private:
  [[nodiscard]] bool has(std::string_view key) const { return file_.lines.contains(key); }

  void object(std::string_view key, const std::string& predicate) const {
    if (has(key)) report_.add(file_.lines.find(key)->second, shown(key) + " " + predicate);
  }

  File& file_;
  Members& members_;
  Report& report_;
};

void check_service(const Dependency& dependency, const File& file, Report& report) {
  const auto line = dependency.lines.find("service");
  if (line == dependency.lines.end() || line->second == unreadable) return;
  if (dependency.name == "inbound") {
    report.add(line->second, "`service` does not belong in `inbound`, which needs `endpoints`");
  } else if (dependency.lines.contains("endpoints")) {
    report.add(line->second, "`service` takes the place of `endpoints`; keep only one");
  } else if (!file.lines.contains("members")) {
    report.add(
        line->second,
        "`service` needs `members` at the top level, with `gossip` or `coordinator`; or list `endpoints`");
  }
}

}  // namespace
}  // namespace membership

Table<Members> members_keys() {
  using namespace membership;
  using S = Members;
  using G = gossip::Settings;
  const auto endpoint =
      scalar("address", [](std::string_view text) { return reachable(parse_endpoint(text)); });
  const auto name =
      scalar("address", [](std::string_view text) { return reachable(parse_ip_and_port(text)); });
  const auto seeds = list_of("addresses", scalar("address", parse_address));
  const auto phi = only_if(
      scalar("number", parse_number), [](double some) { return some >= 1 && some <= 100; },
      "must be from 1 to 100");
  const auto ttl = duration_within(1s, 1h, "must be from 1s to 1h");
  const auto interval = duration_within(20ms, 10s, "must be from 20ms to 10s");
  return Table<S>{
      Place::file,
      {
          {"members", compound("group", read_mapping), "How the sidecars of a fleet find each other."},
          {"members.advertise", endpoint, &S::advertise, "Where other sidecars call this service."},
          {"members.zone", scalar("name", parse_name), &S::zone, "Where this member runs."},
          {"members.coordinator", compound("store", read_coordinator), &S::coordinator,
           "Where members register."},
          {"members.ttl", ttl, &S::ttl, "How long a registration outlasts its last renewal."},
          {"members.gossip", scalar("address", parse_ip_and_port), &S::gossip, "Where gossip is received."},
          {"members.advertise_gossip", name, &S::advertise_gossip, "Where other members send it."},
          {"members.seeds", seeds, &S::seeds, "The gossip addresses of some other members."},
          {"members.key_file", scalar("path", parse_file_path), &S::key_file, "The keys that seal gossip."},
      }}
      .with(&S::rounds,
            Table<G>{
                Place::file,
                {
                    {"members.interval", interval, &G::interval, "The length of a round of gossip."},
                    {"members.phi", phi, &G::threshold, "The phi at which others are asked about a member."},
                }});
}

void settle_members(File& file, const std::filesystem::path& folder, Report& report) {
  for (const Dependency* dependency : all_dependencies(file))
    membership::check_service(*dependency, file, report);
  const auto is_unreadable = [](const auto& line) {
    return line.first.starts_with("members") && line.second == unreadable;
  };
  if (!file.lines.contains("members") || std::ranges::any_of(file.lines, is_unreadable)) return;

  Members& members = file.members;
  if (!members.key_file.empty()) members.key_file = resolved(members.key_file, folder);
  if (!members.coordinator.empty())
    members.coordinator = parse_store(members.coordinator, StoreUse::leases, folder, true).value();
  membership::Settler settler{file, report};
  settler.check_source();
  settler.settle_gossip_address();
  settler.settle_endpoint();
  settler.check_lengths();
}

}  // namespace ballast::config
