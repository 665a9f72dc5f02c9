/* How the compiler types a value. ETCH_TYPE_OF_ is a constant and does not evaluate its operand;
 * ETCH_VALUE_OF_ evaluates it once. */
#ifndef ETCH_DETAIL_VALUES_H
#define ETCH_DETAIL_VALUES_H

#include "site.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these make pieces of expressions. */

ETCH_INLINE_ etch_value etch_str_(etch_str_value value) {
    return etch_words_(ETCH_ADDRESS_(value.text), value.length);
}

ETCH_INLINE_ etch_value etch_u128_(etch_u128_value value) {
    return etch_words_(value.high, value.low);
}

ETCH_INLINE_ uint64_t *etch_store_(uint64_t *words, int type, etch_value value) {
    *words++ = value.first;
    if (type >= ETCH_TYPE_STRING) {
        *words++ = value.second;
    }
    return words;
}

#ifndef __cplusplus

#define ETCH_STATIC_ASSERT_ _Static_assert

/* What is left for the default is a pointer, or a bit-field, which gcc gives a type of its own. */
#define ETCH_BY_TYPE_(value, if_bool, if_int, if_uint, if_double, if_pointer, if_c_string, if_str, \
                      if_u128)                                                                     \
    _Generic((value), \
        bool: if_bool, \
        char: if_int, signed char: if_int, short: if_int, int: if_int, long: if_int, long long: if_int, \
        unsigned char: if_uint, unsigned short: if_uint, unsigned: if_uint, unsigned long: if_uint, \
        unsigned long long: if_uint, \
        float: if_double, double: if_double, long double: if_double, \
        char *: if_c_string, const char *: if_c_string, \
        etch_str_value: if_str, etch_u128_value: if_u128, \
        default: __builtin_choose_expr(__builtin_classify_type(value) == 5, if_pointer, if_int))

#define ETCH_TYPE_OF_(value)                                                              \
    ETCH_BY_TYPE_(value, ETCH_TYPE_BOOL, ETCH_TYPE_INT, ETCH_TYPE_UINT, ETCH_TYPE_DOUBLE, \
                  ETCH_TYPE_POINTER, ETCH_TYPE_STRING, ETCH_TYPE_STRING, ETCH_TYPE_U128)
#define ETCH_VALUE_OF_(value)                                                            \
    ETCH_BY_TYPE_(value, etch_uint_, etch_int_, etch_uint_, etch_double_, etch_pointer_, \
                  etch_c_string_, etch_str_, etch_u128_)                                 \
    (value)
#define ETCH_ID_(id) ((uint64_t)(id))

#else

extern "C++" {
#include <type_traits>

namespace etch_detail {

template <int Type> struct typed {
    enum {
        type = Type
    };
    etch_value value;
};

template <bool Holds, int Type> using typed_if = typename std::enable_if<Holds, typed<Type>>::type;

template <class T, bool = std::is_enum<T>::value> struct is_signed : std::is_signed<T> {};
template <class T>
struct is_signed<T, true> : std::is_signed<typename std::underlying_type<T>::type> {};

template <class T>
struct is_whole
    : std::integral_constant<bool, std::is_integral<T>::value || std::is_enum<T>::value> {};

template <class T>
inline typed_if<is_whole<T>::value && is_signed<T>::value, ETCH_TYPE_INT> wrap(T value) {
    return {etch_int_(static_cast<int64_t>(value))};
}

template <class T>
inline typed_if<is_whole<T>::value && !is_signed<T>::value, ETCH_TYPE_UINT> wrap(T value) {
    return {etch_uint_(static_cast<uint64_t>(value))};
}

template <class T>
inline typed_if<std::is_floating_point<T>::value, ETCH_TYPE_DOUBLE> wrap(T value) {
    return {etch_double_(static_cast<double>(value))};
}

template <class T> inline typed<ETCH_TYPE_POINTER> wrap(T *pointer) {
    return {etch_uint_(ETCH_ADDRESS_(pointer))};
}

/* std::string, std::string_view and their like, without including their headers. */
template <class T>
inline typed_if<std::is_same<typename T::traits_type::char_type, char>::value, ETCH_TYPE_STRING>
wrap(const T &text) {
    return {etch_words_(ETCH_ADDRESS_(text.size() ? text.data() : ""), text.size())};
}

inline typed<ETCH_TYPE_BOOL> wrap(bool value) {
    return {etch_uint_(value)};
}

inline typed<ETCH_TYPE_POINTER> wrap(decltype(nullptr)) {
    return {etch_uint_(0)};
}

inline typed<ETCH_TYPE_STRING> wrap(const char *text) {
    return {etch_c_string_(text)};
}

inline typed<ETCH_TYPE_STRING> wrap(char *text) {
    return {etch_c_string_(text)};
}

inline typed<ETCH_TYPE_STRING> wrap(etch_str_value text) {
    return {etch_str_(text)};
}

inline typed<ETCH_TYPE_U128> wrap(etch_u128_value value) {
    return {etch_u128_(value)};
}

template <class T> inline typename std::enable_if<is_whole<T>::value, uint64_t>::type id_of(T id) {
    return static_cast<uint64_t>(id);
}

template <class T> inline uint64_t id_of(T *pointer) {
    return ETCH_ADDRESS_(pointer);
}

} // namespace etch_detail
}

#define ETCH_STATIC_ASSERT_ static_assert
#define ETCH_TYPE_OF_(given) static_cast<int>(decltype(::etch_detail::wrap(given))::type)
#define ETCH_VALUE_OF_(given) ::etch_detail::wrap(given).value
#define ETCH_ID_(id) ::etch_detail::id_of(id)

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
