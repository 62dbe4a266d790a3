#include <map>
#include <utility>

#include <poll.h>

#include "ballast/sql/drivers.hpp"
#include "ballast/sql/postgres_link.hpp"
#include "ballast/sql/postgres_values.hpp"
#include "ballast/sql/wording.hpp"

namespace ballast::sql {
namespace postgres {
namespace {

using Result = std::unique_ptr<PGresult, Free>;

Error::Kind kind_of(std::string_view state) {
  if (state.starts_with("40")) return Error::Kind::conflict;
  // The connection broke, the server is stopping, it has ended our session, or it has become a standby.
  const bool gone = state.empty() || state.starts_with("08") || state.starts_with("57P") ||
                    state == "25P03" || state == "25006";
  return gone ? Error::Kind::disconnected : Error::Kind::failed;
}

class Driver final : public Connection {
 public:
  explicit Driver(PGconn* borrowed) : connection_{borrowed} {}

  Driver(const std::string& url, Duration patience)
      : owned_{connect(url, patience)}, connection_{owned_.get()}, patience_{patience} {
    PQsetNoticeReceiver(connection_, [](void* /*unused*/, const PGresult* /*notice*/) {}, nullptr);
    PQsetnonblocking(connection_, 1);

    // A process that is stopped in a transaction must lose its locks before the others lose patience. And a
    // plan that was made while a table was empty must still be right when it is large.
    const std::int64_t limit = in_milliseconds(patience);
    command("SET idle_in_transaction_session_timeout = " + std::to_string(limit / 2) +
            "; SET statement_timeout = " + std::to_string(limit) +
            "; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_hashjoin = off"
            "; SET enable_mergejoin = off; SET enable_bitmapscan = off; SET jit = off"
            "; SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'");
  }

  [[nodiscard]] Dialect dialect() const override { return Dialect::postgres; }

  Rows run(std::string_view statement, std::span<const Value> values) override {
    return execute(statement, {}, Parameters{values});
  }

  Rows run_batch(std::string_view statement, const Batch& batch) override {
    return batch.size() == 0 ? Rows{} : execute(statement, batch.columns(), Parameters{batch});
  }

  Numbers write_batch(std::string_view statement, const Batch& batch, std::string_view column) override {
    Numbers written;
    for (const Row& row : run_batch(std::string{statement}.append(" RETURNING ").append(column), batch))
      written.push_back(row.integer(0));
    return written;
  }

  /// On a connection of our own it travels with the first statement, which saves a round trip.
  void begin(Access /*access*/) override {
    begin_is_due_ = owned_ != nullptr;
    if (!begin_is_due_) command(begin_command);
  }

  void commit() override {
    if (!std::exchange(begin_is_due_, false)) command("COMMIT");
  }

  void roll_back() noexcept override {
    begin_is_due_ = false;
    try {
      if (in_transaction()) command("ROLLBACK");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the server rolls back when the connection goes
    }
  }

  [[nodiscard]] bool in_transaction() const override {
    const PGTransactionStatusType status = PQtransactionStatus(connection_);
    return begin_is_due_ || status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
  }

 private:
  static constexpr const char* begin_command = "BEGIN ISOLATION LEVEL READ COMMITTED";

  static std::string in_dialect(std::string_view statement, std::span<const std::string_view> columns) {
    std::string arrays;
    std::string names;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      arrays.append(index == 0 ? "$" : ", $").append(std::to_string(index + 1));
      names.append(index == 0 ? "" : ", ").append(columns[index]);
    }
    const std::string batch = "unnest(" + arrays + ") AS batch (" + names + ")";
    // Not now(), which is when the transaction began.
    return reworded(statement, {{"{now}", "(SELECT (date_part('epoch', clock_timestamp()) * 1000)::bigint)"},
                                {"{bytes}", "BYTEA"},
                                {"{or fail}", ""},
                                {"{greatest}", "greatest"},
                                {"{for update}", "FOR UPDATE"},
                                {"{skip locked}", "FOR UPDATE SKIP LOCKED"},
                                {"{from batch}", "FROM " + batch},
                                {"{and batch}", ", " + batch}});
  }

  Rows execute(std::string_view statement, std::span<const std::string_view> columns,
               const Parameters& given) {
    constexpr int binary = 1;
    if (!owned_) {  // nothing of ours is left in a user's session
      return rows_of(*await(PQsendQueryParams(connection_, in_dialect(statement, columns).c_str(),
                                              given.count(), given.types.data(), given.starts.data(),
                                              given.lengths.data(), given.formats.data(), binary)));
    }
    std::pair key{std::string{statement}, given.types};
    auto found = prepared_.find(key);
    if (found == prepared_.end()) {
      std::string name = "ballast" + std::to_string(prepared_.size());
      await(PQsendPrepare(connection_, name.c_str(), in_dialect(statement, columns).c_str(), given.count(),
                          given.types.data()));
      found = prepared_.emplace(std::move(key), std::move(name)).first;
    }
    const auto send = [&] {
      return PQsendQueryPrepared(connection_, found->second.c_str(), given.count(), given.starts.data(),
                                 given.lengths.data(), given.formats.data(), binary);
    };
    if (!std::exchange(begin_is_due_, false)) return rows_of(*await(send()));
    const bool all_sent =
        PQenterPipelineMode(connection_) != 0 &&
        PQsendQueryParams(connection_, begin_command, 0, nullptr, nullptr, nullptr, nullptr, binary) != 0 &&
        send() != 0;
    return rows_of(*await(all_sent ? PQpipelineSync(connection_) : 0));
  }

  void command(const std::string& text) { await(PQsendQuery(connection_, text.c_str())); }

  /// The last result of what was just sent. libpq's own blocking calls would wait for ever on a frozen
  /// server.
  Result await(int was_sent) {
    if (was_sent == 0) throw broken();
    const Instant deadline = after(std::chrono::steady_clock::now(), patience_);
    for (int unsent = PQflush(connection_); unsent != 0; unsent = PQflush(connection_)) {
      if (unsent < 0) throw broken();
      wait_for(POLLIN | POLLOUT, deadline);
    }
    Result last;
    while (true) {
      while (PQisBusy(connection_) != 0) wait_for(POLLIN, deadline);
      Result next{PQgetResult(connection_)};
      // In a pipeline, a null only parts one statement's results from the next's.
      if (!next && PQpipelineStatus(connection_) != PQ_PIPELINE_OFF && PQstatus(connection_) == CONNECTION_OK)
        continue;
      if (!next) break;
      if (PQresultStatus(next.get()) == PGRES_PIPELINE_SYNC) {
        if (PQexitPipelineMode(connection_) == 0) throw broken();
        break;
      }
      if (!last || PQresultStatus(last.get()) != PGRES_FATAL_ERROR) last = std::move(next);
    }
    if (PQresultStatus(last.get()) != PGRES_FATAL_ERROR && PQstatus(connection_) == CONNECTION_OK)
      return last;
    // Only the primary message: the details can quote what is stored.
    const char* state = PQresultErrorField(last.get(), PG_DIAG_SQLSTATE);
    const char* message = PQresultErrorField(last.get(), PG_DIAG_MESSAGE_PRIMARY);
    if (state == nullptr || message == nullptr) throw broken();
    throw Error{kind_of(state), message};
  }

  void wait_for(short events, Instant deadline) {
    if (PQsocket(connection_) < 0) throw broken();
    if (!wait_on(connection_, events, deadline)) throw no_answer();
    if (PQconsumeInput(connection_) == 0) throw broken();
  }

  [[nodiscard]] Error broken() const { return {Error::Kind::disconnected, complaint_of(connection_)}; }

  Link owned_;
  PGconn* connection_;
  Duration patience_ = forever;
  bool begin_is_due_ = false;
  std::map<std::pair<std::string, std::vector<Oid>>, std::string> prepared_;
};

/// Null if it is malformed. libpq's message is not used, because it quotes the URL.
Options options_of(const std::string& url) {
  // libpq would take the rest of such a password for the host or the database, and then show it.
  const std::string_view user =
      std::string_view{url}.substr(0, url.rfind('@') + 1).substr(url.contains('@') ? url.find("//") + 2 : 0);
  if (user.contains(':') && user.find_first_of("/?@") + 1 < user.size()) return nullptr;
  return Options{PQconninfoParse(url.c_str(), nullptr)};
}

}  // namespace
}  // namespace postgres

std::unique_ptr<Connection> open_postgres(const std::string& url, Duration patience) {
  if (!postgres::options_of(url)) {
    throw Error{Error::Kind::unusable,
                "its URL is malformed or has an unknown option; in a user or password, write / as %2F, ? as "
                "%3F and @ as %40"};
  }
  return std::make_unique<postgres::Driver>(url, patience);
}

std::string shown_postgres(const std::string& url) {
  const auto options = postgres::options_of(url);
  const auto part = [&](std::string_view before, std::string_view name) {
    const std::string value = postgres::option_in(options, name);
    return value.empty() ? value : std::string{before} + value;
  };
  return "postgres://" + part("", "host") + part(":", "port") + part("/", "dbname");
}

std::unique_ptr<Connection> borrow(PGconn* connection) {
  return std::make_unique<postgres::Driver>(connection);
}

}  // namespace ballast::sql
