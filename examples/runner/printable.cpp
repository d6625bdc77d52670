#include "printable.hpp"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

namespace plesio::runner {

std::string printable(std::string const& text) {
  using nlohmann::json;
  std::string const valid =
      json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string shown;
  for (std::size_t n = 0; n < valid.size(); ++n) {
    // The controls above 127 take two bytes. XML also forbids U+FFFE and U+FFFF.
    bool const is_high = valid[n] == '\xC2' && static_cast<unsigned char>(valid[n + 1]) < 0xA0;
    auto const code = static_cast<unsigned char>(valid[is_high ? ++n : n]);
    if (is_high || code < ' ' || code == 0x7F) {
      constexpr char const* digits = "0123456789abcdef";
      shown += {'\\', 'u', '0', '0', digits[code / 16], digits[code % 16]};
    } else if (valid.compare(n, 2, "\xEF\xBF") == 0) {
      shown += {valid[n], valid[n + 1], std::min(valid[n + 2], '\xBD')};
      n += 2;
    } else {
      shown += valid[n];
    }
  }
  return shown;
}

void tell(std::string const& text) { std::cerr << "plesio: " + printable(text) + '\n'; }

}  // namespace plesio::runner
