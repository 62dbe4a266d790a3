#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ballast/sidecar/access_log.hpp"
#include "ballast/sidecar/admin/port.hpp"
#include "ballast/sidecar/crew.hpp"
#include "ballast/sidecar/members/membership.hpp"
#include "ballast/sidecar/setup/drain.hpp"
#include "ballast/sidecar/setup/file_watch.hpp"
#include "ballast/sidecar/setup/takeover.hpp"

namespace ballast::sidecar {

/// What the main thread holds, and what it does when the file, a name or the process's fate changes.
class Sidecar : Pinned {
 public:
  /// Starts to serve, or throws `std::runtime_error`. `childrens_descriptors` is their limit on open files.
  Sidecar(net::Loop& loop, std::string path, config::File file, rlim_t childrens_descriptors);
  ~Sidecar();

  /// Applies all of the file as it is now, or none of it.
  void reload();
  /// Stops the loop once the calls in flight have finished, or at once if it is stopping already.
  void stop(bool with_delay);
  /// Whether it was the failure of its children that stopped it.
  [[nodiscard]] bool has_failed() const { return failed_; }

 private:
  [[nodiscard]] std::map<std::string, Sockets> open_new_doors(const Plan& plan,
                                                              Predecessors* predecessors) const;
  void open_ports(const config::File& file, Predecessors& predecessors);
  void apply(std::shared_ptr<const Plan> plan, std::map<std::string, Sockets> opened);
  void serve_doors();
  void hand_over();
  void begin_drain(Duration delay);
  void outlive_children();

  net::Loop& loop_;
  const std::string path_;
  const http::Patience patience_;
  net::Callback on_file_change_{[this] { reload(); }};
  net::Callback on_endpoints_change_{[this] { apply(overview_.generation->plan, {}); }};
  net::Callback on_relieved_{[this] { hand_over(); }};
  net::Callback on_children_over_{[this] { outlive_children(); }};
  FileWatch watch_{loop_, on_file_change_};
  Names names_{loop_, on_endpoints_change_};

  Decisions decisions_;
  Tickets tickets_;
  std::unique_ptr<Durables> durables_;
  std::unique_ptr<AccessLog> access_log_;
  std::optional<Supervision> supervision_;
  std::optional<faults::Injector> injector_;
  bool failed_ = false;
  admin::Switchboard switchboard_{loop_};
  HealthChecks health_checks_{loop_};
  admin::Overview overview_{
      .switchboard = switchboard_, .health_checks = health_checks_, .decisions = decisions_};
  std::optional<Membership> membership_;
  std::optional<admin::Port> probe_;
  std::optional<admin::Port> admin_;
  SocketNumbers sockets_;
  // Until the members are known, calls wait in these sockets' queues, or the predecessors go on serving them.
  std::map<std::string, Sockets> unserved_doors_;
  std::optional<Predecessors> predecessors_;
  std::string lineage_;
  std::optional<Lender> lender_;
  std::optional<Drain> drain_;
  std::optional<Crew> crew_;
};

}  // namespace ballast::sidecar
