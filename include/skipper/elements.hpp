// Arrays that carry their type and size, so that a plan can check them.
#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

namespace skipper {
namespace detail {

/// What an element is made of. Any type of 16 bits that is not an integer counts as f16 and as bf16.
struct ElementType {
  enum class Scalar { floating, signed_integer, unsigned_integer };
  Scalar scalar;
  int scalar_bytes;
  bool complex;
};

template <class T>
constexpr ElementType element_type() {
  using Scalar = ElementType::Scalar;
  if constexpr (requires(T value) { value.imag(); }) {
    return {element_type<typename T::value_type>().scalar, sizeof(T) / 2, true};
  } else if constexpr (requires { T::y; }) {  // float2, cuDoubleComplex and their like.
    static_assert(sizeof(T) == 2 * sizeof(T::y), "a complex element has two parts");
    return {element_type<decltype(T::y)>().scalar, sizeof(T) / 2, true};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? Scalar::signed_integer : Scalar::unsigned_integer, sizeof(T), false};
  } else {
    static_assert(std::is_floating_point_v<T> || sizeof(T) == 2, "the elements must be real or complex numbers");
    return {Scalar::floating, sizeof(T), false};
  }
}

/// A built-in array is left to decay to a pointer.
template <class Range, class Void>
concept RangeFor =
    !std::is_array_v<std::remove_reference_t<Range>> && std::ranges::contiguous_range<Range> &&
    std::ranges::sized_range<Range> && std::convertible_to<decltype(std::ranges::data(std::declval<Range&>())), Void*>;

}  // namespace detail

/// A std::span, std::vector or other contiguous range, or the two of a planar side. It does not own them.
template <class Void>
struct Elements {
  template <detail::RangeFor<Void> Range>
  Elements(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): an Elements is not a range.
      : data(std::ranges::data(range)),
        count(std::ranges::size(range)),
        type(detail::element_type<std::ranges::range_value_t<Range>>()) {}

  template <detail::RangeFor<Void> Real, detail::RangeFor<Void> Imaginary>
    requires std::same_as<std::ranges::range_value_t<Real>, std::ranges::range_value_t<Imaginary>>
  Elements(Real&& real_parts, Imaginary&& imaginary_parts) : Elements(real_parts) {
    imaginary = std::ranges::data(imaginary_parts);
    if (std::ranges::size(imaginary_parts) < count) count = std::ranges::size(imaginary_parts);
  }

  Void* data;
  Void* imaginary = nullptr;
  std::size_t count;
  detail::ElementType type;
};

}  // namespace skipper
