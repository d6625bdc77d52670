#include "whole_list.hpp"

#include <algorithm>

#include <plesio/host_copy.hpp>

namespace plesio::runner {
namespace {

/// Calls `visit(row, index in the frame)` for each row that this rank owns.
template <class Visit>
void for_owned_rows(HostList const& list, SubDomain const& part, Visit const& visit) {
  for (int i = 0; i < list.size(); ++i) {
    if (part.is_owned[i]) visit(i, part.indices[i]);
  }
}

/// The words of each owned row: its index, its length, and each entry followed by its shift.
std::vector<int> encode(HostList const& list, SubDomain const& part) {
  std::vector<int> words;
  for_owned_rows(list, part, [&](int i, int index) {
    words.insert(words.end(), {index, list.count(i)});
    for (int k = 0; k < list.count(i); ++k) {
      int const entry = list.indices()(list.offsets()(i) + k);
      words.push_back((entry ^ index_of(entry)) | part.indices[index_of(entry)]);
      for (int a = 0; a < 3 && list.options().shifts; ++a) words.push_back(list.shift(i, k)[a]);
    }
  });
  return words;
}

CsrArrays decode(std::vector<int> const& words, Report const& totals, bool shifts) {
  CsrArrays whole{decltype(whole.offsets)("offsets", totals.particles + 1),
                  decltype(whole.indices)("indices", totals.pairs),
                  decltype(whole.shifts)("shifts", shifts ? totals.pairs : 0)};
  std::size_t const width = shifts ? 4 : 1;
  auto const for_rows = [&](auto const& visit) {
    for (std::size_t n = 0; n < words.size(); n += 2 + width * words[n + 1]) visit(&words[n]);
  };
  for_rows([&](int const* row) { whole.offsets(row[0] + 1) = row[1]; });
  for (int i = 0; i < totals.particles; ++i) whole.offsets(i + 1) += whole.offsets(i);
  for_rows([&](int const* row) {
    int const* word = row + 2;
    for (auto n = whole.offsets(row[0]); n < whole.offsets(row[0] + 1); ++n) {
      whole.indices(n) = *word++;
      for (int a = 0; a < 3 && shifts; ++a) whole.shifts(n, a) = *word++;
    }
  });
  return whole;
}

/// Appends the `words` of all other ranks to those of rank 0.
void gather_words(mpi::Communicator const& ranks, std::vector<int>& words) {
  auto const own = static_cast<std::int64_t>(words.size());
  std::vector<std::int64_t> sizes(ranks.size());
  ranks.any();
  MPI_Gather(&own, 1, MPI_INT64_T, sizes.data(), 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  std::int64_t total = 0;
  for (auto const size : sizes) total += size;
  if (ranks.rank() == 0) words.resize(total);
  ranks.any();

  constexpr std::int64_t piece = 1 << 28;
  for (std::int64_t n = 0; n < own && ranks.rank() > 0; n += piece) {
    MPI_Send(&words[n], static_cast<int>(std::min(piece, own - n)), MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  std::int64_t start = own;
  for (int rank = 1; rank < ranks.size() && ranks.rank() == 0; start += sizes[rank++]) {
    for (std::int64_t n = 0; n < sizes[rank]; n += piece) {
      MPI_Recv(&words[start + n], static_cast<int>(std::min(piece, sizes[rank] - n)), MPI_INT, rank,
               0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
}

}  // namespace

std::vector<support::Row> rows_in_frame(HostList const& list, SubDomain const& part,
                                        int particles) {
  auto local = support::rows_of(list);
  std::vector<support::Row> rows(particles);
  for_owned_rows(list, part, [&](int i, int index) {
    rows[index] = std::move(local[i]);
    for (auto& entry : rows[index]) entry[0] = part.indices[entry[0]];
  });
  return rows;
}

HostList gather_list(mpi::Communicator const& ranks, HostList const& list, SubDomain const& part,
                     Rules const& rules, Report const& totals) {
  auto words = encode(list, part);
  gather_words(ranks, words);
  if (ranks.rank() > 0) return {};
  CsrArrays whole = decode(words, totals, list.options().shifts);
  whole.has_flags = std::count(rules.special.begin(), rules.special.end(), Special::flag) > 0;
  return host_list(whole, list.options());
}

}  // namespace plesio::runner
