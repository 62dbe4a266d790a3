#include "ballast/sql/postgres_values.hpp"

#include <array>
#include <bit>

#include <endian.h>

#include "ballast/sql/connection.hpp"

namespace ballast::sql::postgres {
namespace {

// From the server's catalogue, which libpq has no header for.
constexpr Oid inferred_type = 0;
constexpr Oid bool_type = 16;
constexpr Oid bytea_type = 17;
constexpr Oid int8_type = 20;
constexpr Oid int2_type = 21;
constexpr Oid int4_type = 23;
constexpr Oid bytea_array_type = 1001;
constexpr Oid int8_array_type = 1016;

template <class T>
void append_raw(std::string& out, T value) {
  out.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
}

void append_word(std::string& out, std::size_t value) {
  append_raw(out, htobe32(static_cast<std::uint32_t>(value)));
}
void append_integer(std::string& out, std::int64_t value) {
  append_raw(out, htobe64(static_cast<std::uint64_t>(value)));
}

std::int64_t read_integer(std::string_view bytes) {
  std::uint64_t value = static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) value = (value << 8U) | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

}  // namespace

Parameters::Parameters(std::span<const Value> values) {
  contents_.reserve(values.size());
  for (const Value& value : values) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      std::string content;
      append_integer(content, *integer);
      add(int8_type, std::move(content));
    } else if (const auto* bytes = std::get_if<Bytes>(&value)) {
      add(bytea_type, std::string{bytes->view});
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      // libpq would cut it short, and it would then stand for other text.
      if (text->contains('\0')) throw Error{Error::Kind::failed, "PostgreSQL takes no NUL in text"};
      add(inferred_type, std::string{*text});
    } else {
      add(inferred_type, {}, true);
    }
  }
}

Parameters::Parameters(const Batch& batch) {
  contents_.reserve(batch.columns().size());
  for (std::size_t column = 0; column < batch.columns().size(); ++column) {
    const bool is_bytes = std::holds_alternative<Bytes>(batch.row(0)[column]);
    std::string array;
    // One dimension, no nulls, the type, the length, and the first index.
    for (const std::size_t word :
         {1UL, 0UL, std::size_t{is_bytes ? bytea_type : int8_type}, batch.size(), 1UL})
      append_word(array, word);
    for (std::size_t row = 0; row < batch.size(); ++row) {
      const Value& value = batch.row(row)[column];
      if (is_bytes) {
        append_word(array, std::get<Bytes>(value).view.size());
        array.append(std::get<Bytes>(value).view);
      } else {
        append_word(array, sizeof(std::int64_t));
        append_integer(array, std::get<std::int64_t>(value));
      }
    }
    add(is_bytes ? bytea_array_type : int8_array_type, std::move(array));
  }
}

void Parameters::add(Oid type, std::string content, bool is_null) {
  const std::string& kept = contents_.emplace_back(std::move(content));
  types.push_back(type);
  starts.push_back(is_null ? nullptr : kept.c_str());
  lengths.push_back(static_cast<int>(kept.size()));
  formats.push_back(type == inferred_type ? 0 : 1);
}

Rows rows_of(const PGresult& result) {
  Rows rows(static_cast<std::size_t>(PQntuples(&result)));
  for (int index = 0; Row & row : rows) {
    row.cells.resize(static_cast<std::size_t>(PQnfields(&result)));
    for (int column = 0; column < PQnfields(&result); ++column) {
      if (PQgetisnull(&result, index, column) != 0) continue;
      const std::string_view bytes{PQgetvalue(&result, index, column),
                                   static_cast<std::size_t>(PQgetlength(&result, index, column))};
      const Oid type = PQftype(&result, column);
      Row::Cell& cell = row.cells[static_cast<std::size_t>(column)];
      if (type == int8_type || type == int4_type || type == int2_type || type == bool_type) {
        cell = read_integer(bytes);
      } else {
        cell.emplace<std::string>(bytes);
      }
    }
    ++index;
  }
  return rows;
}

}  // namespace ballast::sql::postgres
