#include "ballast/durable/session.hpp"

#include <filesystem>

#include "ballast/durable/schema.hpp"

namespace ballast::durable {

Session::Session(std::string location, Duration patience)
    : location_{std::move(location)}, name_{sql::shown(location_)}, patience_{patience} {}

std::optional<Failure> Session::connect() {
  if (is_cut_off()) return Failure{.message = name_ + ": a drill has cut it off"};
  // An empty file in its place would let every request run again.
  if (std::error_code ignored; file_ && !std::filesystem::exists(*file_, ignored))
    return Failure{.message = name_ + ": the file has gone"};
  try {
    std::unique_ptr<sql::Connection> opened = sql::open(location_, patience_);
    install_schema(*opened);
    if (opened->dialect() == sql::Dialect::sqlite) file_ = opened->run("PRAGMA database_list").at(0).text(2);
    connection_ = std::move(opened);
    return std::nullopt;
  } catch (const sql::Error& error) {
    return failure_of(error, false);
  }
}

std::optional<Failure> Session::transact(sql::Access access,
                                         const std::function<void(sql::Connection&)>& work) {
  using Kind = sql::Error::Kind;
  if (is_cut_off()) connection_.reset();
  for (int tries_left = 3;; --tries_left) {
    if (auto failure = connection_ ? std::nullopt : connect()) return failure;
    bool committing = false;
    try {
      connection_->begin(access);
      work(*connection_);
      committing = true;
      connection_->commit();
      return std::nullopt;
    } catch (const sql::Error& error) {
      const bool undone = error.kind() == Kind::conflict;
      if (undone) {
        connection_->roll_back();
      } else {
        connection_.reset();
      }
      const bool may_repeat = undone || (error.kind() == Kind::disconnected && !committing);
      if (!may_repeat || tries_left == 1) return failure_of(error, committing && !undone);
    } catch (const std::exception& error) {
      connection_->roll_back();
      return Failure{.message = name_ + ": " + error.what()};
    }
  }
}

Failure Session::failure_of(const sql::Error& error, bool committing) const {
  return {.message = name_ + ": " + error.what(),
          .perhaps_stored = committing,
          .permanent = error.kind() == sql::Error::Kind::unusable};
}

}  // namespace ballast::durable
