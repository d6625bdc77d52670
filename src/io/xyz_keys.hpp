#pragma once

// The `key=value` pairs on the comment line of an extended XYZ frame.

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace plesio::detail::io {

/// What may stand between the elements of an array value.
inline constexpr std::string_view array_separators = " \t,[]{}";

class XyzKeys {
 public:
  /// Free text around the pairs is ignored. `line` must outlive this.
  explicit XyzKeys(std::string_view line);

  /// The value of `key` in exactly this spelling. Otherwise one in another case counts if it has
  /// any of `signs` in it, since a key such as `lattice=fcc` is the user's own.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view key,
                                                     std::string_view signs = {}) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> pairs_;
};

/// The words of `line`, where a text in quotes is one word, without them.
std::vector<std::string_view> split_quoted(std::string_view line);

}  // namespace plesio::detail::io
