#pragma once

// Moves values between memory and lanes. A value is a few *words*, each as wide as a lane, and its
// *wide* form has a vector for each of them. Words are loaded four at a time, and transposed.

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include <plesio/detail/loops/simd/lanes.hpp>

namespace plesio::detail {

#ifdef PLESIO_HAS_LANES

/// The form of `Value` that has the lanes `L` in place of their scalar.
template <class Value, class L, class = void>
struct Widen {
  static_assert(std::is_same_v<Value, typename L::Scalar> || std::is_same_v<Value, int>,
                "in lanes, a value is an int, the list's Scalar, or a template of that Scalar");
  using Type = std::conditional_t<std::is_same_v<Value, int>, typename IndexOf<L>::Type, L>;
};
template <template <class> class Template, class L>
struct Widen<Template<typename L::Scalar>, L> {
  using Type = Template<L>;
};

template <class Value, class L>
using Wide = typename Widen<Value, L>::Type;

/// Calls `visit(n)` for each `n` below `count`, as a constant.
template <int count, class Visit, int... n>
void unrolled(Visit const& visit, std::integer_sequence<int, n...> /*each*/ = {}) {
  if constexpr (sizeof...(n) == count) {
    (visit(std::integral_constant<int, n>()), ...);
  } else {
    unrolled<count>(visit, std::make_integer_sequence<int, count>());
  }
}

template <class L>
class LaneWords {
  using T = typename L::Scalar;
  using Vector = decltype(L::raw);
  static constexpr int size = L::size;

 public:
  template <class Value>
  static constexpr int words = (sizeof(Value) + sizeof(T) - 1) / sizeof(T);

  /// `place(lane)` is the address of that lane's value. A value that is `padded` to a whole number
  /// of quads is read faster.
  template <class Value, bool padded = false, class Place>
  static Wide<Value, L> gather(Place const& place) {
    WordsOf<Value> all;
    constexpr int count = words<Value>;
    constexpr int quads = padded && count > 1 ? (count + 3) / 4 : count / 4;
    auto const bytes = [&](int lane) { return reinterpret_cast<char const*>(place(lane)); };
    unrolled<quads>([&](auto q) {
      Vector quad[4];
      gather_quad(quad, [&](int lane) { return reinterpret_cast<T const*>(bytes(lane)) + 4 * q; });
      for (int n = 0; n < 4 && 4 * q + n < count; ++n) all.raw[4 * q + n] = quad[n];
    });
    unrolled<(count > 4 * quads ? count - 4 * quads : 0)>([&](auto rest) {
      constexpr int n = 4 * quads + rest;
      constexpr std::size_t width = sizeof(Value) < sizeof(T) ? sizeof(Value) : sizeof(T);
      make(all.raw[n], [&](int lane) {
        T word = 0;
        std::memcpy(&word, bytes(lane) + n * sizeof(T), width);
        return word;
      });
    });
    return all.wide();
  }

  /// Four words from `place(lane)` for each lane.
  template <class Place>
  static void gather_quad(Vector (&quad)[4], Place const& place) {
    unrolled<4>(
        [&](auto k) { L::Cpu::load_quads(quad[k], [&](int g) { return place(4 * g + k); }); });
    transpose(quad);
  }

  template <class Value>
  static Wide<Value, L> broadcast(Value const& value) {
    T own[words<Value>]{};
    std::memcpy(own, &value, sizeof value);
    WordsOf<Value> all;
    unrolled<words<Value>>([&](auto n) { L::Cpu::splat(all.raw[n], own[n]); });
    return all.wide();
  }

  /// Adds each lane of `sum` to the words at `place(lane)`. Several are padded to whole quads.
  template <class Sum, class Place>
  static void scatter(Wide<Sum, L> const& sum, Place const& place) {
    Words<Wide<Sum, L>> const all(sum);
    constexpr int count = words<Sum>;
    if constexpr (count == 1) {
      alignas(Vector) T each[size];
      spill(each, all.raw[0]);
      unrolled<size>([&](auto lane) { *place(lane) += each[lane]; });
    } else {
      unrolled<(count + 3) / 4>([&](auto q) {
        Vector quad[4]{};
        for (int n = 0; n < 4 && 4 * q + n < count; ++n) quad[n] = all.raw[4 * q + n];
        transpose(quad);
        unrolled<4>([&](auto k) {
          L::Cpu::add_quads(quad[k], [&](int g) { return place(4 * g + k) + 4 * q; });
        });
      });
    }
  }

  /// The sum of all lanes.
  template <class Sum>
  static Sum add_up(Wide<Sum, L> const& sum) {
    Words<Wide<Sum, L>> const all(sum);
    constexpr int count = words<Sum>;
    T totals[count];
    unrolled<(count + 3) / 4>([&](auto q) {
      Vector total = all.raw[4 * q];
      if constexpr (count == 1) {
        add_swapped<1>(total);
        add_swapped<2>(total);
      } else {
        Vector quad[4]{};
        for (int n = 0; n < 4 && 4 * q + n < count; ++n) quad[n] = all.raw[4 * q + n];
        transpose(quad);
        total = (quad[0] + quad[1]) + (quad[2] + quad[3]);
      }
      if constexpr (size == 16) add_swapped<8>(total);
      if constexpr (size >= 8) add_swapped<4>(total);
      for (int n = 0; n < 4 && 4 * q + n < count; ++n) totals[4 * q + n] = total[n];
    });
    return from_words<Sum>(totals);
  }

  template <class Sum>
  static Sum lane_of(Wide<Sum, L> const& sum, int lane) {
    T own[words<Sum>];
    unrolled<words<Sum>>([&](auto n) {
      std::memcpy(own + n,
                  reinterpret_cast<char const*>(&sum) + n * sizeof(Vector) + lane * sizeof(T),
                  sizeof(T));
    });
    return from_words<Sum>(own);
  }

  /// Adds word by word.
  template <class WideSum>
  static void add(WideSum& sum, WideSum const& more) {
    Words<WideSum> all(sum);
    Words<WideSum> const other(more);
    unrolled<Words<WideSum>::count>([&](auto n) { all.raw[n] += other.raw[n]; });
    sum = all.wide();
  }

  /// Makes `value` zero in the lanes that are not `kept`.
  template <class WideValue>
  static void keep(WideValue& value, typename L::Flags const& kept) {
    Words<WideValue> all(value);
    unrolled<Words<WideValue>::count>([&](auto n) {
      Vector word{};
      L::Cpu::take_where(word, kept.raw, all.raw[n]);
      all.raw[n] = word;
    });
    value = all.wide();
  }

  /// Each lane gets `index(lane)`.
  template <class Make>
  static typename IndexOf<L>::Type indices(Make const& index) {
    decltype(L::Flags::raw) all;
    make(all, [&](int lane) { return static_cast<Word<T>>(index(lane)); });
    typename IndexOf<L>::Type result;
    result.raw = reinterpret_cast<decltype(result.raw)>(all);
    return result;
  }

  /// Each lane gets `value(lane)`.
  template <class Target, class Make>
  static void make(Target& target, Make const& value) {
    L::Cpu::make(target, value, std::make_integer_sequence<int, size>());
  }

  /// A store and some loads are faster than the shuffles that a compiler would make of them.
  template <class Element, class Source>
  static void spill(Element* elements, Source const& source) {
    std::memcpy(elements, &source, sizeof source);
    asm("" : "+m"(*reinterpret_cast<char(*)[sizeof source]>(elements)));
  }

 private:
  template <class WideValue>
  struct Words {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a single vector.
    static constexpr int count = sizeof(WideValue) / sizeof(Vector);
    Vector raw[count];

    Words() = default;
    explicit Words(WideValue const& value) {
      unrolled<count>([&](auto n) { raw[n] = reinterpret_cast<Alias const*>(&value)[n]; });
    }
    [[nodiscard]] WideValue wide() const {
      WideValue value;
      unrolled<count>([&](auto n) { reinterpret_cast<Alias*>(&value)[n] = raw[n]; });
      return value;
    }
  };

  template <class Value>
  struct WordsOf : Words<Wide<Value, L>> {
    static_assert(sizeof(Wide<Value, L>) == words<Value> * sizeof(Vector),
                  "in lanes, each member of a struct is a Real or an Int<Real>, and no Int "
                  "follows another");
  };

  template <class Sum>
  static Sum from_words(T const* own) {
    static_assert(sizeof(WordsOf<Sum>) == sizeof(Sum) * size, "in lanes, a sum has only Reals");
    Sum sum;
    std::memcpy(static_cast<void*>(&sum), own, sizeof sum);
    return sum;
  }

  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from an alias.
  typedef T Alias __attribute__((vector_size(sizeof(Vector)), may_alias));

  /// `Pattern::from(lane)` counts through the lanes of `a`, and then those of `b`.
  template <class Pattern, int... lane>
  static void shuffle(Vector& out, Vector const& a, Vector const& b,
                      std::integer_sequence<int, lane...> /*all*/ = {}) {
    if constexpr (sizeof...(lane) == 0) {
      shuffle<Pattern>(out, a, b, std::make_integer_sequence<int, size>());
    } else {
#ifdef __clang__
      out = __builtin_shufflevector(a, b, Pattern::from(lane)...);
#else
      out = __builtin_shuffle(a, b, decltype(L::Flags::raw){Pattern::from(lane)...});
#endif
    }
  }

  /// In each quad: two lanes of `a` and `b` in turn, from lane `first` on and `step` apart.
  template <int first, int step>
  struct Turns {
    static constexpr int from(int lane) {
      return lane % 2 * size + lane / 4 * 4 + first + lane % 4 / 2 * step;
    }
  };
  /// In each quad: one half of that of `a`, and then the same of `b`.
  template <int half>
  struct Halves {
    static constexpr int from(int lane) {
      return lane % 4 / 2 * size + lane / 4 * 4 + 2 * half + lane % 2;
    }
  };
  template <int distance>
  struct Swap {
    static constexpr int from(int lane) { return lane ^ distance; }
  };

  template <int distance>
  static void add_swapped(Vector& x) {
    Vector other;
    shuffle<Swap<distance>>(other, x, x);
    x += other;
  }

  /// Transposes each quad of four vectors. The first round stays within 128 bits.
  static void transpose(Vector (&quad)[4]) {
    constexpr int step = sizeof(T) == 8 ? 2 : 1;
    Vector t[4];
    shuffle<Turns<0, step>>(t[0], quad[0], quad[1]);
    shuffle<Turns<3 - step, step>>(t[1], quad[0], quad[1]);
    shuffle<Turns<0, step>>(t[2], quad[2], quad[3]);
    shuffle<Turns<3 - step, step>>(t[3], quad[2], quad[3]);
    shuffle<Halves<0>>(quad[0], t[0], t[2]);
    shuffle<Halves<1>>(quad[step], t[0], t[2]);
    shuffle<Halves<0>>(quad[3 - step], t[1], t[3]);
    shuffle<Halves<1>>(quad[3], t[1], t[3]);
  }
};

#endif

}  // namespace plesio::detail
