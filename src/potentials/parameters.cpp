// Checks the parameters of potentials, and turns them into tables.

#include <algorithm>
#include <cmath>
#include <map>

#include <plesio/potentials/eam.hpp>
#include <plesio/potentials/pair_potential.hpp>
#include <plesio/potentials/stillinger_weber.hpp>
#include <plesio/potentials/tersoff.hpp>

#include "base/message.hpp"

namespace plesio::potentials::detail {
namespace {

using plesio::detail::message;
using Numbers = std::vector<double>;

void check_finite(double value, char const* name, bool may_be_negative) {
  if (std::isfinite(value) && (may_be_negative || value >= 0)) return;
  throw InvalidInput(message(name, " must be finite", may_be_negative ? "" : " and not negative",
                             ", but is ", value));
}

Special treatment_of(double weight, double charge_weight, Ewald const& charges) {
  check_finite(weight, "a special weight", true);
  check_finite(charge_weight, "a special weight", true);
  if (charges.cutoff == 0) charge_weight = weight;
  if (weight == 1 && charge_weight == 1) return Special::keep;
  // The other part of an Ewald sum has all pairs, so this part must take them out again.
  return weight == 0 && charge_weight == 0 && charges.splitting < 0 ? Special::drop : Special::flag;
}

/// See `PairTables::screening`. The polynomial goes through Chebyshev's nodes.
std::optional<std::array<double, screening_terms>> screening_of(Ewald const& charges) {
  // Up to here, it is off by less than 10⁻⁵ of the bare force at the cutoff.
  constexpr double longest = 3.25;
  if (charges.splitting < 0 || charges.cutoff == 0 || charges.splitting * charges.cutoff > longest)
    return std::nullopt;
  double const pi = std::acos(-1.0);
  std::array<double, screening_terms> nodes{};
  std::array<double, screening_terms> c{};
  for (int n = 0; n < screening_terms; ++n) {
    nodes[n] = std::cos(pi * (n + 0.5) / screening_terms);
    double const r = charges.cutoff * std::sqrt((nodes[n] + 1) / 2);
    double const x = charges.splitting * r;
    c[n] = (std::erf(x) - 2 * x / std::sqrt(pi) * std::exp(-x * x)) / (r * r * r);
  }
  // Newton's divided differences, and then their products multiplied out.
  for (int order = 1; order < screening_terms; ++order) {
    for (int n = screening_terms - 1; n >= order; --n)
      c[n] = (c[n] - c[n - 1]) / (nodes[n] - nodes[n - order]);
  }
  for (int k = screening_terms - 2; k >= 0; --k) {
    for (int n = k; n < screening_terms - 1; ++n) c[n] -= nodes[k] * c[n + 1];
  }
  return c;
}

/// Each two types in both orders.
std::map<std::array<int, 2>, PairRow> rows_by_types(std::vector<PairRow> const& pairs) {
  if (pairs.empty()) throw InvalidInput("a potential needs at least one pair of types");
  std::map<std::array<int, 2>, PairRow> rows;
  for (PairRow const& row : pairs) {
    check_type(row.a);
    check_type(row.b);
    check_finite(row.cutoff, "the cutoff of a potential", false);
    for (int n = 0; n < 3; ++n)
      check_finite(row.coefficients[n], "a parameter of a potential", true);
    rows[{row.a, row.b}] = rows[{row.b, row.a}] = row;
  }
  return rows;
}

}  // namespace

PairTables pair_tables(std::vector<PairRow> const& pairs, PairSettings<Ewald> const& settings) {
  Ewald const& charges = settings.charges;
  check_finite(charges.cutoff, "the cutoff of the charges", false);
  check_finite(charges.constant, "the constant of the charges", true);
  check_finite(charges.splitting, "the splitting of an Ewald sum", true);
  auto const rows = rows_by_types(pairs);
  std::vector<int> types;
  for (auto const& each : rows) {
    if (types.empty() || types.back() != each.first[0]) types.push_back(each.first[0]);
  }

  PairTables tables{charges.cutoff,
                    std::vector<int>(types.back() + 1, -1),
                    static_cast<int>(types.size()),
                    true,
                    false,
                    {},
                    {1},
                    {1},
                    screening_of(charges)};
  std::vector<PairRow> plain;
  for (int n = 0; n < tables.elements; ++n) {
    tables.element_of_type[types[n]] = n;
    for (int const b : types) {
      auto const row = rows.find({types[n], b});
      if (row == rows.end())
        throw InvalidInput(
            message("the potential between types ", types[n], " and ", b, " is missing"));
      PairRow const& own = plain.emplace_back(row->second);
      tables.rules.cutoff = std::max(tables.rules.cutoff, own.cutoff);
      tables.is_uniform = tables.is_uniform && own.cutoff == plain[0].cutoff &&
                          own.coefficients == plain[0].coefficients;
    }
  }

  tables.rows = plain;
  for (int level = 0; level < 3; ++level) {
    tables.rules.special[level] =
        treatment_of(settings.weights[level], settings.charge_weights[level], charges);
    if (tables.rules.special[level] == Special::flag) tables.has_levels = true;
    tables.weights[level + 1] = settings.weights[level];
    tables.charge_weights[level + 1] = settings.charge_weights[level];
    // Each form is in proportion to its first coefficient. A weight of 0 must hide even an
    // overflow.
    for (PairRow row : plain) {
      row.coefficients[0] *= settings.weights[level];
      row.shift *= settings.weights[level];
      if (settings.weights[level] == 0) row.cutoff = 0;
      tables.rows.push_back(row);
    }
  }
  tables.is_uniform = tables.is_uniform && !tables.has_levels;
  return tables;
}

void check_tables(EamFile const& file) {
  std::size_t const count = file.elements.size();
  auto const are_alike = [](std::vector<Numbers> const& tables, std::size_t many,
                            std::size_t size) {
    return tables.size() == many && size >= 5 && size <= 1U << 23U &&
           std::all_of(tables.begin(), tables.end(),
                       [&](Numbers const& table) { return table.size() == size; });
  };
  auto const size_of = [](std::vector<Numbers> const& tables) {
    return tables.empty() ? 0 : tables[0].size();
  };
  if (!are_alike(file.embedding, count, size_of(file.embedding)) ||
      !are_alike(file.pair, count * count, size_of(file.pair)) ||
      !are_alike(file.density, count * count, size_of(file.pair)) || !(file.density_step > 0) ||
      !(file.distance_step > 0)) {
    throw InvalidInput(
        "an embedded-atom potential needs positive steps, and for each element or pair of them "
        "tables of one length, from 5 to 2^23");
  }
}

std::vector<Cubic<double>> spline_through(Numbers const& values) {
  std::size_t const last = values.size() - 1;
  // Central differences, of as high an order up to 4 as there is room for.
  auto const slope = [&](std::size_t n) {
    if (n == 0) return values[1] - values[0];
    if (n == last) return values[last] - values[last - 1];
    double const near = values[n + 1] - values[n - 1];
    return n == 1 || n == last - 1 ? near / 2 : (8 * near - (values[n + 2] - values[n - 2])) / 12;
  };
  std::vector<Cubic<double>> pieces;
  for (std::size_t n = 0; n < last; ++n) {
    double const rise = values[n + 1] - values[n];
    double const cubic = slope(n) + slope(n + 1) - 2 * rise;
    pieces.push_back({cubic, rise - slope(n) - cubic, slope(n), values[n]});
  }
  pieces.push_back({0, 0, slope(last), values[last]});
  return pieces;
}

std::vector<Numbers> StillingerWeberForm::numbers(File const& file, UsedElements const& used) {
  auto const given = entries_of(file, used, [](Numbers const& n, bool /*is_pair*/) -> char const* {
    if (n.size() != tolerance + 1) return "must have 11 numbers";
    bool const is_negative = std::any_of(n.begin(), n.end(), [&](double const& each) {
      return !(each >= 0) && &each != &n[cosine];
    });
    return is_negative ? "has a negative number other than cos(theta0)" : nullptr;
  });
  std::vector<Numbers> all = given;
  std::size_t const size = used.places.size();
  for (std::size_t n = 0; n < all.size(); ++n) {
    Numbers const& mirrored = given[(n / (size * size) * size + n % size) * size + n / size % size];
    if (given[n][epsilon] * given[n][lambda] != mirrored[epsilon] * mirrored[lambda]) {
      all[n][lambda] =
          (given[n][epsilon] * given[n][lambda] + mirrored[epsilon] * mirrored[lambda]) / 2;
      all[n][epsilon] = 1;
    }
    all[n][cosine] = (given[n][cosine] + mirrored[cosine]) / 2;
  }
  return all;
}

double StillingerWeberForm::cutoff(Numbers const& n, bool is_pair) {
  if (!is_pair) return 0;
  // It ends where the slower of the two exponentials has fallen to the tolerance.
  double const short_by =
      n[tolerance] > 0 ? std::min(n[gamma], 1.0) / -std::log(std::min(n[tolerance], 0.01)) : 0;
  return n[sigma] * std::max(n[a] - short_by, 0.0);
}

std::vector<Numbers> TersoffForm::numbers(File const& file, UsedElements const& used) {
  return entries_of(file, used, [](Numbers const& n, bool is_pair) -> char const* {
    if (n.size() != big_a + 1) return "must have 14 numbers";
    if (n[m] != 1 && n[m] != 3) return "must have 1 or 3 as m";
    for (Column const column :
         {gamma, c, d, power, beta, lambda2, big_b, big_r, big_d, lambda1, big_a}) {
      if (!(n[column] >= 0)) return "has a negative number other than lambda3 and cos(theta0)";
    }
    if (n[big_d] > n[big_r]) return "has a D that is larger than its R";
    if (n[c] > 0 && n[d] == 0) return "has a d of 0, but not a c of 0";
    return is_pair && n[power] == 0 && n[big_b] > 0 ? "has an n of 0" : nullptr;
  });
}

}  // namespace plesio::potentials::detail
