#pragma once

#include "ballast/config/model.hpp"
#include "ballast/config/table.hpp"

namespace ballast::config {

/// Every key that a file may hold.
struct Options {
  Table<File> file;
  Table<Rules> rules;
  Table<Dependency> dependency;
  Table<Route> route;
  Table<Fallback> fallback;
  Table<StaticReply> static_reply;
};

[[nodiscard]] const Options& options();

}  // namespace ballast::config
