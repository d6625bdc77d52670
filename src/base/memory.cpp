#include "base/memory.hpp"
#include "base/message.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <locale>
#include <optional>
#include <sstream>

namespace plesio::detail {
inline namespace base {
namespace {

constexpr double kibibyte = 1024;

/// The number after `key`, in the first line of the file that starts with it.
std::optional<double> number_in(std::string const& path, std::string const& key) {
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) {
    if (line.rfind(key, 0) != 0) continue;
    std::istringstream rest(line.substr(key.size()));
    rest.imbue(std::locale::classic());
    double number = 0;
    return rest >> number ? std::optional(number) : std::nullopt;
  }
  return std::nullopt;
}

double installed_bytes() {
  auto const pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  return pages > 0 ? pages * static_cast<double>(sysconf(_SC_PAGESIZE)) : HUGE_VAL;
}

/// The least room in `group` and those above it. Cached files give way, so they count as room.
double room_in_groups(std::string const& mount, std::string group, char const* limit_file,
                      char const* used_key) {
  double room = HUGE_VAL;
  for (;; group.erase(group.rfind('/'))) {
    auto const folder = mount + group + '/';
    if (auto const limit = number_in(folder + limit_file, "")) {
      room = std::min(room, *limit - number_in(folder + "memory.stat", used_key).value_or(0));
    }
    if (group.find('/') == std::string::npos) return room;
  }
}

/// Containers and batch systems limit a job's memory through either version of control groups.
double room_in_own_groups(std::string const& root) {
  double room = HUGE_VAL;
  std::ifstream in(root + "/proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    auto const group = line.substr(std::min(line.find('/'), line.size()));
    if (line.rfind("0::", 0) == 0) {
      room = std::min(room, room_in_groups(root + "/sys/fs/cgroup", group, "memory.max", "anon "));
    } else if (line.find(":memory:") != std::string::npos) {
      room = std::min(room, room_in_groups(root + "/sys/fs/cgroup/memory", group,
                                           "memory.limit_in_bytes", "total_rss "));
    }
  }
  return room;
}

}  // namespace

double free_host_bytes(std::string const& root) {
  auto const proc = root + "/proc/";
  auto const available = number_in(proc + "meminfo", "MemAvailable:");
  double const machine =
      available ? kibibyte * (*available + number_in(proc + "meminfo", "SwapFree:").value_or(0))
                : installed_bytes();
  double const addresses = number_in(proc + "self/limits", "Max address space").value_or(HUGE_VAL) -
                           kibibyte * number_in(proc + "self/status", "VmSize:").value_or(0);
  return std::max(0.0, std::min({machine, addresses, room_in_own_groups(root)}));
}

OutOfMemory::OutOfMemory(Allocator const& allocator, std::string const& what, double bytes,
                         double available)
    : Error(message("out of memory: ", what, " needs ", Rough{bytes}, " bytes in ",
                    allocator.name(),
                    available < bytes ? message(", where ", Rough{available}, " are free") : "",
                    "; check the cutoff and its unit")) {}

void check_bytes(Allocator const& allocator, char const* what, double bytes) {
  constexpr double worth_asking = 1 << 25;
  if (bytes < worth_asking) return;
  double const available = allocator.free_bytes();
  if (bytes > available) throw OutOfMemory(allocator, what, bytes, available);
}

void Buffer::resize(Allocator const& allocator, std::int64_t bytes) {
  release();
  if (bytes == 0) return;
  allocate_checked(allocator, label_, static_cast<double>(bytes),
                   [&] { memory_ = allocator.allocate(label_, bytes); });
  bytes_ = bytes;
}

}  // namespace base
}  // namespace plesio::detail
