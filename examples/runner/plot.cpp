#include "plot.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "printable.hpp"
#include "support/text.hpp"

namespace plesio::runner {
namespace {

using support::text_of;

constexpr int left = 70;
constexpr int right = 700;
constexpr int top = 20;
constexpr int bottom = 390;

std::string escaped(std::string const& label) {
  std::map<char, std::string> const entities{{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}};
  std::string text;
  for (char const c : printable(label))
    text += entities.count(c) > 0 ? entities.at(c) : std::string{c};
  return text;
}

/// 1, 2 or 5 times a power of ten, so that 4 to 10 of them reach `limit`.
double tick_step(double limit) {
  double const power = std::pow(10, std::floor(std::log10(limit / 10)));
  for (double const factor : {1, 2, 5}) {
    if (limit <= 10 * factor * power) return factor * power;
  }
  return 10 * power;
}

std::string line(double x1, double y1, double x2, double y2) {
  return text_of("<line x1='", x1, "' y1='", y1, "' x2='", x2, "' y2='", y2, "' stroke='#ddd'/>\n");
}

std::string text(double x, double y, char const* anchor, std::string const& words) {
  return text_of("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>", words, "</text>\n");
}

}  // namespace

std::string to_svg(Plot const& plot) {
  double y_limit = 1;
  for (double const y : plot.y) y_limit = std::max(y_limit, y);
  y_limit *= 1.05;
  auto const rounded = [](double pixels) { return std::round(10 * pixels) / 10; };
  auto const across = [&](double x) { return rounded(left + (right - left) * x / plot.x_limit); };
  auto const down = [&](double y) { return rounded(bottom - (bottom - top) * y / y_limit); };

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='440' viewBox='0 0 720 440' "
      "font-family='sans-serif' font-size='14'>\n<rect width='720' height='440' fill='white'/>\n";
  for (int n = 0; n * tick_step(plot.x_limit) <= plot.x_limit * (1 + 1e-9); ++n) {
    double const x = n * tick_step(plot.x_limit);
    svg += line(across(x), top, across(x), bottom) +
           text(across(x), bottom + 18, "middle", text_of(x));
  }
  for (int n = 0; n * tick_step(y_limit) <= y_limit; ++n) {
    double const y = n * tick_step(y_limit);
    svg += line(left, down(y), right, down(y)) + text(left - 8, down(y) + 5, "end", text_of(y));
  }
  svg += text((left + right) / 2.0, bottom + 40, "middle", escaped(plot.x_label));
  svg += "<g transform='rotate(-90)'>" +
         text(-(top + bottom) / 2.0, 20, "middle", escaped(plot.y_label)) + "</g>\n";
  svg += text_of("<path d='M", left, ' ', top, 'V', bottom, 'H', right,
                 "' fill='none' stroke='black'/>\n");
  svg += "<polyline fill='none' stroke='#1f5fa8' stroke-width='2' stroke-linejoin='round' points='";
  for (std::size_t n = 0; n < plot.x.size(); ++n) {
    svg += text_of(across(plot.x[n]), ',', down(plot.y[n]), ' ');
  }
  return svg + "'/>\n</svg>\n";
}

}  // namespace plesio::runner
