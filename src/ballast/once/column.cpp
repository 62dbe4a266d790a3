#include "ballast/once/column.hpp"

#include <stdexcept>
#include <utility>
#include <variant>

#include "ballast/once/codec.hpp"
#include "ballast/once/savepoint.hpp"

namespace ballast {
namespace {

std::string identifier(const std::string& name) {
  using std::string_view_literals::operator""sv;
  // Even within quotes, a connection takes braces and dollars for its own words.
  if (name.empty() || name.find_first_of("\"{}$\0"sv) != std::string::npos) {
    throw std::invalid_argument{"'" + name +
                                "' cannot name a table or a column: it is empty, or has \", {, }, $ or NUL"};
  }
  return '"' + name + '"';
}

std::string logged_form(const sql::Value& value) {
  const auto* const number = std::get_if<std::int64_t>(&value);
  return number ? std::to_string(*number) : std::string{std::get<std::string_view>(value)};
}

}  // namespace

sql::Value RowId::value() const {
  if (is_number_) return Codec<std::int64_t>::decode(text_);
  return std::string_view{text_};
}

namespace detail {

LoggedColumn::LoggedColumn(Column names, Duration ttl) : names_{std::move(names)}, ttl_{ttl} {
  if (sql::in_milliseconds(ttl) < 1) throw std::invalid_argument{"the ttl of a log must be at least 1ms"};
  const std::string schema = names_.schema.empty() ? "" : identifier(names_.schema) + '.';
  // SQLite takes a quoted name that it does not know for a string, unless the name is qualified.
  const std::string table = schema + identifier(names_.table) + " AS guarded";
  const std::string id = "guarded." + identifier(names_.id);
  const std::string column = identifier(names_.column);
  select_ = "SELECT CAST(" + id + " AS TEXT) FROM " + table + " WHERE " + id + " = $1 LIMIT 2";
  update_ = "UPDATE " + table + " SET " + column + " = $3 WHERE " + id + " = $1 AND guarded." + column +
            " = $2 RETURNING 1";
}

LoggedColumn::Found LoggedColumn::find(sql::Connection& connection, const RowId& row,
                                       sql::Access access) const {
  const sql::Rows rows =
      connection.run(access == sql::Access::write ? select_ + " {for update}" : select_, {row.value()});
  if (rows.size() > 1)
    throw std::logic_error{names_.table + '.' + names_.id + " does not tell the rows apart"};
  // The database's own spelling, since "007" and 7 may find the same row.
  const std::string_view id = rows.empty() ? row.text() : rows[0].text(0);
  return {.exists = !rows.empty(),
          .subject = durable::Digest::of({names_.schema, names_.table, names_.column, id})};
}

Applied LoggedColumn::change(const Transaction& transaction, const RowId& row, const Step& step,
                             const std::function<void()>& writes) const {
  sql::Connection& connection = transaction.connection();
  Savepoint savepoint{transaction};
  // The row's lock comes first, so that a rival's entry in the log is committed before it is looked for.
  const auto [exists, subject] = find(connection, row, sql::Access::write);
  const auto id = durable::Digest::of({subject.view(), step.identity.view()});
  if (!connection.run("SELECT 1 FROM ballast_changes WHERE id = $1", {id.value()}).empty())
    return Applied::already;
  if (!exists) return Applied::no_row;
  if (connection.run(update_, {row.value(), step.from, step.to}).empty()) return Applied::conflict;

  connection.run(
      "INSERT INTO ballast_changes (id, subject, number, was, became, request, created, expires)"
      " SELECT $1, $2, coalesce(max(number), 0) + 1, $3, $4, $5, {now}, {now} + $6"
      " FROM ballast_changes WHERE subject = $2",
      {id.value(), subject.value(), sql::Bytes{logged_form(step.from)}, sql::Bytes{logged_form(step.to)},
       sql::Bytes{step.request}, sql::in_milliseconds(ttl_)});
  writes();
  savepoint.keep();
  return Applied::now;
}

std::vector<LoggedChange> LoggedColumn::history(const Transaction& transaction, const RowId& row) const {
  sql::Connection& connection = transaction.connection();
  const durable::Digest subject = find(connection, row, sql::Access::read).subject;
  std::vector<LoggedChange> changes;
  for (const sql::Row& entry : connection.run(
           "SELECT was, became, request, created FROM ballast_changes WHERE subject = $1 ORDER BY number",
           {subject.value()})) {
    changes.push_back({.from = std::string{entry.text(0)},
                       .to = std::string{entry.text(1)},
                       .request = std::string{entry.text(2)},
                       .at = std::chrono::sys_time<std::chrono::milliseconds>{
                           std::chrono::milliseconds{entry.integer(3)}}});
  }
  return changes;
}

}  // namespace detail
}  // namespace ballast
