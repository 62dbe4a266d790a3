#pragma once

#include <array>
#include <optional>
#include <string>

#include "ballast/context/facts.hpp"
#include "ballast/context/tie.hpp"
#include "ballast/core/pinned.hpp"
#include "ballast/http/head.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {

/// The fields that one attempt adds to its request.
class OnwardFields : Pinned {
 public:
  explicit OnwardFields(const http::Head& request) {
    const std::string_view via_http1 = request.is_http10 ? "1.0 ballast" : "1.1 ballast";
    add("Via", request.is_http2 ? "2 ballast" : via_http1);
  }

  /// `values` and `others` must outlive this.
  void add_context(const context::Values& values, std::string_view others) {
    add(context::timeout_field, values.timeout());
    add(context::retries_field, values.retries());
    add(context::priority_field, values.priority());
    add_baggage(values.baggage(others, baggage_));
  }
  void add_baggage(std::string_view baggage) { add(context::baggage_field, baggage); }
  void add_grpc_timeout(Duration left) { add(grpc::timeout_field, grpc_timeout_ = grpc::timeout_text(left)); }
  void add_tie(const context::TieValue& tie) { add(context::tie_field, tie_ = tie.text()); }

  [[nodiscard]] http::Fields fields() const { return std::span{fields_}.first(count_); }

 private:
  void add(std::string_view name, std::string_view value) {
    if (value.empty()) return;
    http::Field& field = fields_.at(count_++);
    field.name = name;
    field.value = value;
  }

  std::array<http::Field, 7> fields_;
  std::size_t count_ = 0;
  std::string baggage_;
  std::string tie_;
  std::string grpc_timeout_;
};

}  // namespace ballast::sidecar
