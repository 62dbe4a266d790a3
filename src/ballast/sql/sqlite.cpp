#include <cerrno>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "ballast/sql/checkpoints.hpp"
#include "ballast/sql/drivers.hpp"
#include "ballast/sql/host_clock.hpp"
#include "ballast/sql/wording.hpp"
#include "ballast/sql/writer_lock.hpp"

namespace ballast::sql {
namespace sqlite {
namespace {

struct Free {
  void operator()(sqlite3* database) const { sqlite3_close(database); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

class Driver final : public Connection {
 public:
  explicit Driver(sqlite3* borrowed) : database_{borrowed} {}

  Driver(const std::string& path, Duration patience) {
    const int opened =
        sqlite3_open_v2(path.c_str(), &database_, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    owned_.reset(database_);
    check(opened);
    sqlite3_busy_timeout(database_, static_cast<int>(in_milliseconds(patience)));
    lock_.emplace(sqlite3_db_filename(database_, "main"), patience);
    if (run("PRAGMA journal_mode", {})[0].text(0) != "wal") {
      const std::scoped_lock only_writer{*lock_};
      // Each new key changes another page of the index, so small pages mean less to write.
      run("PRAGMA page_size = 2048", {});
      run("PRAGMA journal_mode = WAL", {});
    }
    // Anything less than FULL can lose a commit with the power.
    for (const auto* setting : {"PRAGMA synchronous = FULL", "PRAGMA temp_store = MEMORY",
                                "PRAGMA cache_size = -16384", "PRAGMA journal_size_limit = 67108864"})
      run(setting, {});
    checkpoints_.emplace(database_);
    clock_.emplace(*this);
  }

  [[nodiscard]] Dialect dialect() const override { return Dialect::sqlite; }

  Rows run(std::string_view statement, std::span<const Value> values) override {
    Rows rows;
    execute(prepare(statement, {}), values, rows);
    return rows;
  }

  Rows run_batch(std::string_view statement, const Batch& batch) override {
    Rows rows;
    if (batch.size() == 0) return rows;
    const Prepared& prepared = prepare(statement, batch.columns());
    for (std::size_t index = 0; index < batch.size(); ++index) execute(prepared, batch.row(index), rows);
    return rows;
  }

  /// RETURNING builds a table each time, which takes as long as the write itself.
  Numbers write_batch(std::string_view statement, const Batch& batch, std::string_view column) override {
    Numbers written;
    if (batch.size() == 0) return written;
    const Prepared& prepared = prepare(statement, batch.columns());
    const std::size_t place = place_of(column.substr(column.find('.') + 1), batch.columns());
    Rows none;
    for (std::size_t index = 0; index < batch.size(); ++index) {
      execute(prepared, batch.row(index), none);
      if (sqlite3_changes(database_) > 0) written.push_back(std::get<std::int64_t>(batch.row(index)[place]));
    }
    return written;
  }

  void begin(Access access) override {
    if (access == Access::write && lock_) {
      lock_->lock();
      checkpoints_->run_if_due();
    }
    run(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN", {});
  }

  void commit() override {
    run("COMMIT", {});
    if (lock_) lock_->unlock();
  }

  void roll_back() noexcept override {
    if (in_transaction()) sqlite3_exec(database_, "ROLLBACK", nullptr, nullptr, nullptr);
    if (lock_) lock_->unlock();
  }

  [[nodiscard]] bool in_transaction() const override { return sqlite3_get_autocommit(database_) == 0; }

 private:
  struct Prepared {
    std::unique_ptr<sqlite3_stmt, Free> statement;
    bool reads_clock = false;
  };

  /// The number of the parameter that stands for `{now}`.
  static constexpr int now_parameter = 32;

  const Prepared& prepare(std::string_view statement, std::span<const std::string_view> columns) {
    if (const auto found = prepared_.find(statement); found != prepared_.end()) return found->second;
    const bool reads_clock = statement.contains("{now}");
    if (reads_clock && !clock_) clock_.emplace(*this);
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(database_, in_dialect(statement, columns).c_str(), -1, &made, nullptr));
    return prepared_[std::string{statement}] = {.statement{made, {}}, .reads_clock = reads_clock};
  }

  static std::size_t place_of(std::string_view column, std::span<const std::string_view> columns) {
    return static_cast<std::size_t>(std::ranges::find(columns, column) - columns.begin());
  }

  static std::string in_dialect(std::string_view statement, std::span<const std::string_view> columns) {
    std::string text = reworded(statement, {{"{or fail}", "OR FAIL"},
                                            {"{now}", "?" + std::to_string(now_parameter)},
                                            {"{bytes}", "BLOB"},
                                            {"{greatest}", "max"},
                                            {"{for update}", ""},
                                            {"{skip locked}", ""},
                                            {"{from batch}", ""},
                                            {"{and batch}", ""}});
    for (char digit = '1'; digit <= '9'; ++digit)
      replace_all(text, std::string{'$', digit}, std::string{'?', digit});
    constexpr std::string_view prefix = "batch.";
    for (std::size_t at = text.find(prefix); !columns.empty() && at != std::string::npos;
         at = text.find(prefix, at)) {
      const std::size_t start = at + prefix.size();
      const std::string name =
          text.substr(start, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start) - start);
      text.replace(at, prefix.size() + name.size(), "?" + std::to_string(place_of(name, columns) + 1));
    }
    return text;
  }

  void execute(const Prepared& prepared, std::span<const Value> values, Rows& rows) {
    sqlite3_stmt* const statement = prepared.statement.get();
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset{statement, &sqlite3_reset};
    const auto count = std::min<std::size_t>(
        values.size(), static_cast<std::size_t>(sqlite3_bind_parameter_count(statement)));
    for (std::size_t index = 0; index < count; ++index)
      check(bind(statement, static_cast<int>(index) + 1, values[index]));
    if (prepared.reads_clock) check(sqlite3_bind_int64(statement, now_parameter, clock_->now()));

    int status = sqlite3_step(statement);
    for (; status == SQLITE_ROW; status = sqlite3_step(statement)) rows.push_back(read_row(statement));
    if (status != SQLITE_DONE) check(status);
  }

  static int bind(sqlite3_stmt* statement, int number, const Value& value) {
    // A null pointer would make an empty value NULL.
    const auto start = [](std::string_view view) { return view.empty() ? "" : view.data(); };
    if (const auto* integer = std::get_if<std::int64_t>(&value))
      return sqlite3_bind_int64(statement, number, *integer);
    if (const auto* bytes = std::get_if<Bytes>(&value))
      return sqlite3_bind_blob64(statement, number, start(bytes->view), bytes->view.size(), SQLITE_STATIC);
    if (const auto* text = std::get_if<std::string_view>(&value))
      return sqlite3_bind_text64(statement, number, start(*text), text->size(), SQLITE_STATIC, SQLITE_UTF8);
    return sqlite3_bind_null(statement, number);
  }

  static Row read_row(sqlite3_stmt* statement) {
    Row row;
    row.cells.resize(static_cast<std::size_t>(sqlite3_column_count(statement)));
    for (int column = 0; Row::Cell & cell : row.cells) {
      const int type = sqlite3_column_type(statement, column);
      if (type == SQLITE_INTEGER) {
        cell = std::int64_t{sqlite3_column_int64(statement, column)};
      } else if (type != SQLITE_NULL) {
        const auto* start = static_cast<const char*>(sqlite3_column_blob(statement, column));
        cell.emplace<std::string>(start, start + sqlite3_column_bytes(statement, column));
      }
      ++column;
    }
    return row;
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    const int code = status & 0xFF;
    const bool unusable = code == SQLITE_CANTOPEN || code == SQLITE_NOTADB || code == SQLITE_READONLY;
    throw Error{unusable ? Error::Kind::unusable : Error::Kind::failed, sqlite3_errmsg(database_)};
  }

  sqlite3* database_ = nullptr;
  std::optional<WriterLock> lock_;  // outlasts the connection, which rolls back as it closes
  std::optional<Checkpoints> checkpoints_;
  std::unique_ptr<sqlite3, Free> owned_;
  std::optional<HostClock> clock_;
  std::map<std::string, Prepared, std::less<>> prepared_;
};

/// It will hold replies and credentials, so only its owner may read it.
void create_privately(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor >= 0) {
    ::close(descriptor);
  } else if (errno != EEXIST) {
    throw Error{errno == ENOSPC || errno == EMFILE ? Error::Kind::failed : Error::Kind::unusable,
                "cannot create the file: " + std::generic_category().message(errno)};
  }
}

}  // namespace
}  // namespace sqlite

std::unique_ptr<Connection> open_sqlite(const std::string& path, Duration patience) {
  if (path.empty() || path == ":memory:") throw Error{Error::Kind::unusable, "it must name a file"};
  // SQLite gives some relative names a meaning of their own.
  const std::string whole = std::filesystem::absolute(path);
  sqlite::create_privately(whole);
  return std::make_unique<sqlite::Driver>(whole, patience);
}

std::unique_ptr<Connection> borrow(sqlite3* connection) {
  return std::make_unique<sqlite::Driver>(connection);
}

}  // namespace ballast::sql
