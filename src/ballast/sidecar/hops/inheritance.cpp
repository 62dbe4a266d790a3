#include "ballast/sidecar/hops/inheritance.hpp"

#include <algorithm>

#include "ballast/sidecar/fields.hpp"
#include "ballast/sidecar/proxy/grpc.hpp"

namespace ballast::sidecar {
namespace {

bool is_ours(const http::Field& field) {
  return field.known >= http::Known::ballast_timeout && field.known <= http::Known::baggage;
}

}  // namespace

Inheritance::Inheritance(http::ServerStream& caller, Dependency& dependency, Instant now) {
  std::vector<http::Field>& fields = caller.request().fields;
  if (std::ranges::none_of(fields, is_ours)) return;

  context::Facts facts;
  Duration grpc_timeout = forever;
  for (const http::Field& field : fields) {
    switch (field.known) {
      case http::Known::ballast_timeout: facts.read_timeout(field.value); break;
      case http::Known::grpc_timeout:
        grpc_timeout = std::min(grpc_timeout, grpc::read_timeout(field.value).value_or(forever));
        break;
      case http::Known::ballast_retries: facts.read_retries(field.value); break;
      case http::Known::ballast_priority: facts.read_priority(field.value); break;
      case http::Known::ballast_tie: tie = context::TieValue::read(field.value); break;
      case http::Known::baggage: facts.read_baggage(field.value, baggage, key_member); break;
      default: break;
    }
  }
  trusted = dependency.trusts(caller);
  // The service may check a fencing token itself, so it gets one that can be believed.
  std::erase_if(fields, [this](const http::Field& field) {
    return field.known == http::Known::ballast_fence ? !trusted : is_ours(field);
  });

  retries = facts.retries();
  priority = facts.priority(trusted);
  has_grpc_timeout = grpc_timeout != forever;
  stated_deadline = after(now, std::min(facts.stated().value_or(forever), grpc_timeout));
  relayed_deadline = after(now, facts.relayed().value_or(forever));
  Tickets* const tickets = dependency.tickets();
  if (const auto ticket = facts.ticket(); ticket && tickets != nullptr && tickets->issued(*ticket)) {
    const std::optional<Instant> binding = tickets->deadline_of(*ticket, now);
    relayed_deadline = binding ? std::min(relayed_deadline, *binding) : never;
  }
}

void Inheritance::apply_to(CallTerms& terms) const {
  terms.deadline = deadline();
  terms.deadline_pauses = stated_deadline == never;
  terms.retries = retries;
  terms.trusts_retries = trusted;
  terms.priority = priority;
}

bool has_two_tenants(const http::Head& request, const Route& route) {
  const std::string_view name = config::tenant_header(route.config.rules);
  if (name.empty()) return false;
  return std::ranges::count_if(request.fields, [name](const http::Field& field) {
           return http::same_token(field.name, name);
         }) > 1;
}

Tenant tenant_of(http::ServerStream& caller, const Dependency& dependency, const Route& route) {
  if (route.config.rules.policy.per().empty()) return {};
  const std::string_view name = config::tenant_header(route.config.rules);
  return name.empty() ? Tenant{net::to_string(dependency.address_of(caller))}
                      : Tenant{caller.request().value_of(name)};
}

}  // namespace ballast::sidecar
