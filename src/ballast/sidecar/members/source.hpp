#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ballast/core/gossip/node.hpp"
#include "ballast/sidecar/setup/generation.hpp"

namespace ballast::sidecar {

/// What an operator is shown.
struct MembersView {
  struct Row {
    gossip::Member member;
    bool is_self = false;
    std::optional<double> phi{};
  };
  struct Coordinator {
    std::string location;
    std::optional<std::string> failure;
  };

  /// Whether this sidecar offers its service.
  bool advertised = false;
  /// Why not, if it has one to offer.
  std::string_view obstacle{};
  std::vector<Row> rows{};
  // One of these two.
  std::optional<gossip::Counts> gossip{};
  std::optional<Coordinator> coordinator{};
};

/// A way to be among the members and to know them. It wakes a watcher when they may have changed.
class MemberSource : Pinned {
 public:
  virtual ~MemberSource() = default;

  /// Takes up the file, and what this sidecar has to offer under it.
  virtual void follow(const Plan& plan, const gossip::Offer& offer) = 0;
  virtual void leave() = 0;
  /// Falls silent, because another process is the member now.
  virtual void stand_down() = 0;

  /// Whether it has heard who the members are.
  [[nodiscard]] virtual bool has_joined() const = 0;
  /// Whether a ready offer is where the others look for it.
  [[nodiscard]] virtual bool has_published() const { return true; }
  [[nodiscard]] virtual MembersView view(Instant now) const = 0;
  /// What a successor needs to borrow, if anything.
  [[nodiscard]] virtual const net::Descriptor* socket() const { return nullptr; }
};

}  // namespace ballast::sidecar
