// Part of oribi.hpp: C++ callables as the C interface takes them.
#ifndef ORIBI_FUNCTIONS_HPP
#define ORIBI_FUNCTIONS_HPP

#include <array>
#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>

namespace oribi::detail {

template <std::size_t> using Real = double;

/// How many doubles a callable takes; the fewest, if it has a choice.
template <class Function, std::size_t... K> constexpr std::size_t arity_of() {
    static_assert(sizeof...(K) <= 32, "a host function takes up to 32 doubles, and is const");
    if constexpr (std::is_invocable_v<const Function &, Real<K>...> || sizeof...(K) > 32) return sizeof...(K);
    else return arity_of<Function, K..., sizeof...(K)>();
}

/// A function of one point as a function of many.
template <class Function, std::size_t... K> auto point_by_point(Function function, std::index_sequence<K...>) {
    return [call = std::move(function)](std::size_t n, [[maybe_unused]] const double *args, double *results) {
        for (std::size_t i = 0; i < n; i++) results[i] = call(args[K * n + i]...);
    };
}

/// No exception can pass through generated code, so it becomes the reason for which the call fails.
template <class Function>
const char *call_batch(void *function, std::size_t n, const double *args, double *results) noexcept {
    try {
        std::as_const(*static_cast<Function *>(function))(n, args, results);
        return nullptr;
    } catch (const std::exception &error) {
        thread_local std::array<char, 1024> reason;
        const char *from = error.what();
        std::size_t length = 0;
        for (; from[length] && length + 1 < reason.size(); length++) reason[length] = from[length];
        reason[length] = '\0';
        return reason.data();
    } catch (...) {
        return "it threw an exception";
    }
}

template <class Function> void release(void *function) noexcept { delete static_cast<Function *>(function); }

} // namespace oribi::detail

#endif
