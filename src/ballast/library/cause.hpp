#pragma once

#include <concepts>
#include <exception>
#include <memory>
#include <string>
#include <system_error>
#include <typeinfo>
#include <utility>

namespace ballast {

/// An error that a callee returned or threw, kept as it was. It may be empty. Copies share it.
class Cause {
 public:
  Cause() = default;

  template <class E>
  [[nodiscard]] static Cause returned(E error) {
    Detail detail{.type = &typeid(E)};
    if constexpr (std::is_error_condition_enum_v<E> && requires { make_error_code(error); }) {
      detail.code = make_error_code(error);
    } else if constexpr (std::convertible_to<const E&, std::error_code>) {
      detail.code = error;
    } else if constexpr (requires { std::string{error.message()}; }) {
      detail.text = error.message();
    } else if constexpr (requires { std::string{error.what()}; }) {
      detail.text = error.what();
    } else if constexpr (std::convertible_to<const E&, std::string_view> && !std::is_pointer_v<E>) {
      detail.text = error;
    }
    if (detail.code) detail.text = detail.code.message();
    detail.object = std::make_shared<E>(std::move(error));
    return Cause{std::move(detail)};
  }

  [[nodiscard]] static Cause thrown(std::exception_ptr exception);

  /// For use in `catch (...)`. The unwinding of a cancelled thread is not an error, and goes on.
  [[nodiscard]] static Cause caught();

  explicit operator bool() const { return detail_ != nullptr; }

  /// The returned error if it has exactly this type, or the exception if it can be caught as one.
  template <class E>
  [[nodiscard]] const E* as() const {
    if (!detail_) return nullptr;
    if (!detail_->exception) {
      return *detail_->type == typeid(E) ? static_cast<const E*>(detail_->object.get()) : nullptr;
    }
    try {
      std::rethrow_exception(detail_->exception);
    } catch (const E& exception) {
      return std::addressof(exception);
    } catch (...) {
      return nullptr;
    }
  }

  /// Null unless it was thrown.
  [[nodiscard]] std::exception_ptr exception() const { return detail_ ? detail_->exception : nullptr; }
  /// Of an error code or a `std::system_error`; otherwise zero.
  [[nodiscard]] std::error_code code() const { return detail_ ? detail_->code : std::error_code{}; }
  /// The error's own words, if it has any.
  [[nodiscard]] std::string message() const { return detail_ ? detail_->text : std::string{}; }

 private:
  struct Detail {
    const std::type_info* type = nullptr;
    std::shared_ptr<const void> object{};
    std::exception_ptr exception{};
    std::error_code code{};
    std::string text{};
  };

  explicit Cause(Detail detail);

  std::shared_ptr<const Detail> detail_;
};

}  // namespace ballast
