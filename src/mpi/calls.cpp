#include "mpi/calls.hpp"

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>
#include <charconv>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::mpi {
namespace {

std::string signature_of(Vector const& v) {
  return '(' + mpi::signature_of(v[0]) + ", " + mpi::signature_of(v[1]) + ", " +
         mpi::signature_of(v[2]) + ')';
}

#ifdef OMPI_HAVE_MPI_EXT_CUDA
/// Whether Open MPI has a switch of that name, and it is off.
bool is_switched_off(char const* name) {
  // Open MPI would take another thread level as the program's.
  int level = 0;
  MPI_Query_thread(&level);
  if (MPI_T_init_thread(level, &level) != MPI_SUCCESS) return false;
  int index = 0;
  int count = 0;
  // The switch is a bool in some versions, and an int in others.
  std::int64_t value = 0;
  MPI_T_cvar_handle handle{};
  bool const exists = MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS &&
                      MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS;
  if (exists) {
    MPI_T_cvar_read(handle, &value);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return exists && value == 0;
}
#endif

}  // namespace

void check_fields(std::vector<FieldRef> const& fields, std::int64_t rows) {
  for (std::size_t n = 0; n < fields.size(); ++n) {
    FieldRows const& field = fields[n].field;
    if (field.rows < rows) {
      throw InvalidInput(
          message("field ", n, " has ", field.rows, " rows, but there are ", rows, " particles"));
    }
    for (std::size_t other = 0; other < n && field.rows * field.row_bytes() > 0; ++other) {
      if (fields[other].field.data != field.data) continue;
      throw InvalidInput(message("fields ", other, " and ", n, " are the same view"));
    }
  }
}

Positions positions_in(FieldRows const& x, int rows) {
  Positions positions{x.data, x.strides[0], x.strides[1], rows, x.number == Number::float64};
  positions.is_planar = check_position_extents(rows, x.extents[0]);
  return positions;
}

std::string signature_of(std::vector<FieldRef> const& fields) {
  constexpr std::array names{" bytes", " float", " double", " int32", " int64"};
  std::string words = "fields of [";
  for (auto const& [field, owner, replace] : fields) {
    if (words.back() != '[') words += ", ";
    words += std::to_string(field.row_bytes() /
                            (field.number == Number::none ? 1 : field.element_bytes));
    words += names.at(static_cast<std::size_t>(field.number));
  }
  return words + ']';
}

std::string signature_of(Box const& box, Vector const& origin) {
  std::string words = "the box";
  for (int a = 0; a < 3; ++a)
    words += ' ' + (box.is_periodic(a) ? signature_of(box.vector(a)) : "open");
  return words + " at " + signature_of(origin);
}

std::string signature_of(plesio::mpi::DomainOptions const& options) {
  return message("a grid of ", options.grid[0], " by ", options.grid[1], " by ", options.grid[2],
                 options.ghosts == plesio::mpi::Ghosts::images ? ", with images" : ", with copies",
                 options.checks_exchanges ? "" : ", without checks");
}

std::string signature_of(double number) {
  std::array<char, 32> digits{};
  // Adding zero makes the two zeros one.
  return {digits.data(), std::to_chars(digits.data(), &digits.back(), number + 0.0).ptr};
}

bool mpi_takes([[maybe_unused]] std::string_view memory) {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  if (memory == "cuda") {
    // Open MPI 4 answers for how it was built, even if its support is off in this run.
    static bool const takes =
        MPIX_Query_cuda_support() != 0 && !is_switched_off("opal_cuda_support");
    return takes;
  }
#endif
#ifdef OMPI_HAVE_MPI_EXT_ROCM
  if (memory == "rocm") return MPIX_Query_rocm_support() != 0;
#endif
  return false;
}

}  // namespace plesio::detail::mpi
