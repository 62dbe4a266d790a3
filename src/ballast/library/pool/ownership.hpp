#pragma once

#include <functional>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <type_traits>

// What may be handed to work that can outlive its caller. Only the obvious can be seen from a type: a
// struct or a `std::function` can still hide a pointer.

namespace ballast::detail {

template <class T>
concept CapturingLambda =
    requires { &T::operator(); } && !std::is_empty_v<T> && !std::is_move_assignable_v<T>;

template <class T>
inline constexpr bool borrows =
    std::is_reference_v<T> || (std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>) ||
    std::input_or_output_iterator<T> || std::ranges::view<T> || CapturingLambda<T>;

template <class T>
inline constexpr bool borrows<std::reference_wrapper<T>> = true;
template <class T>
inline constexpr bool borrows<std::initializer_list<T>> = true;

template <class T>
inline constexpr bool holds_borrowed = borrows<std::remove_cv_t<T>>;

template <template <class...> class Container, class... Parts>
inline constexpr bool holds_borrowed<Container<Parts...>> =
    borrows<Container<Parts...>> || (holds_borrowed<Parts> || ...);

template <class T>
concept Owning = !holds_borrowed<T>;

template <class F>
concept Stateless =
    std::is_empty_v<F> || std::is_function_v<std::remove_pointer_t<F>> || std::is_member_pointer_v<F>;

}  // namespace ballast::detail
