#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "ballast/config/model.hpp"
#include "ballast/http/pool.hpp"

namespace ballast::sidecar {

/// Gives a request the Host that one endpoint is to get, for as long as this lasts. Keys, copies and other
/// endpoints still need the caller's own.
class OnwardHost : Pinned {
 public:
  OnwardHost(http::Head& request, const config::HostField& wish, const http::Pool& pool)
      : fields_{request.fields} {
    using enum config::HostField::Rule;
    const auto rule = wish.rule.value_or(pool.is_secure() ? endpoint : keep);
    if (rule == keep) return;
    const auto found = std::ranges::find(fields_, http::Known::host, &http::Field::known);
    added_ = found == fields_.end();
    field_ = added_ ? &fields_.emplace_back("Host", "", http::Known::host) : &*found;
    callers_ = std::exchange(field_->value, rule == name ? std::string_view{wish.name} : pool.authority());
  }

  ~OnwardHost() {
    if (field_ != nullptr) field_->value = callers_;
    if (added_) fields_.pop_back();
  }

 private:
  std::vector<http::Field>& fields_;
  http::Field* field_ = nullptr;
  std::string_view callers_;
  bool added_ = false;
};

}  // namespace ballast::sidecar
