#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>

#include <plesio/detail/threads.hpp>
#include <plesio/options.hpp>

namespace plesio::detail::threads {
namespace {

/// One kernel. Threads take its ranges as they become free, so one that is late holds nobody up.
struct Job {
  void const* work;
  Crew::Range range;
  std::int64_t count;
  std::int64_t step;
  std::atomic<std::int64_t> next{0};

  void take_part() noexcept {
    for (std::int64_t first = 0; (first = next.fetch_add(step)) < count;)
      range(work, first, std::min(first + step, count));
  }
};

/// Yields until `is_done()` or a time has passed that is longer than the gaps between the kernels
/// of one call. Returns whether it is done.
template <class IsDone>
bool spin(IsDone const& is_done) {
  using Clock = std::chrono::steady_clock;
  for (auto const end = Clock::now() + std::chrono::microseconds(200); !is_done();) {
    if (Clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

/// A thread that runs until the process ends.
class alignas(128) Worker {
 public:
  Worker() {
    std::thread([this] { serve(); }).detach();
  }

  void offer(Job& job) {
    job_ = &job;
    change(State::offered);
  }

  /// Takes the offer back, or else waits until the worker has left the job.
  void withdraw() {
    State expected = State::offered;
    if (!state_.compare_exchange_strong(expected, State::idle)) await(State::idle);
  }

 private:
  enum class State : std::uint8_t { idle, offered, working };

  [[noreturn]] void serve() {
    for (;;) {
      await(State::offered);
      State expected = State::offered;
      if (!state_.compare_exchange_strong(expected, State::working)) continue;
      job_->take_part();
      change(State::idle);
    }
  }

  void change(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    std::scoped_lock const lock(mutex_);
    changed_.notify_all();
  }

  /// After a sleep, an offer may be gone again. The worker then stays awake for the next kernel.
  void await(State state) {
    while (!spin([&] { return state_ == state; })) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      if (state_ != state) changed_.wait(lock);
      --sleepers_;
    }
  }

  std::atomic<State> state_{State::idle};
  std::atomic<int> sleepers_{0};
  Job* job_ = nullptr;
  std::mutex mutex_;
  std::condition_variable changed_;
};

namespace {

struct Pool {
  std::mutex mutex;
  std::vector<Worker*> idle;
  /// The workers that crews have now.
  int busy = 0;
};

thread_local Crew* current = nullptr;

/// It is never destroyed. The child of a fork has none of the workers, and starts anew.
Pool& pool() {
  static Pool* present = [] {
    pthread_atfork(nullptr, nullptr, [] { present = new Pool; });
    return new Pool;
  }();
  return *present;
}

}  // namespace

int available() {
  auto cores = static_cast<long>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) cores = CPU_COUNT(&set);
#endif
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the library sets no variable.
  char const* const text = std::getenv("OMP_NUM_THREADS");
  long const asked = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return static_cast<int>(std::max(asked > 0 ? std::min(asked, cores) : cores, 1L));
}

Crew::Crew(int threads, std::int64_t particles) {
  // With fewer for each, waking a worker takes about as long as it saves.
  constexpr int particles_per_thread = 1024;
  std::int64_t const useful = particles / particles_per_thread;
  if (useful < 2 || threads == 0 || threads == 1 || current != nullptr) return;
  int const most = (threads == all_cores ? available() : threads) - 1;
  Pool& own = pool();
  std::scoped_lock const lock(own.mutex);
  // Calls that run side by side share the number among them.
  auto const wanted = std::min<std::int64_t>(most - own.busy, useful - 1);
  if (wanted <= 0) return;
  workers_.reserve(wanted);
  own.idle.reserve(own.idle.size() + own.busy + wanted);
  try {
    while (static_cast<std::int64_t>(own.idle.size()) < wanted) own.idle.push_back(new Worker);
  } catch (std::exception const&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same.
  }
  for (; !own.idle.empty() && static_cast<std::int64_t>(workers_.size()) < wanted; ++own.busy) {
    workers_.push_back(own.idle.back());
    own.idle.pop_back();
  }
  if (!workers_.empty()) current = this;
}

Crew::~Crew() {
  if (current != this) return;
  current = nullptr;
  Pool& own = pool();
  std::scoped_lock const lock(own.mutex);
  own.idle.insert(own.idle.end(), workers_.rbegin(), workers_.rend());
  own.busy -= static_cast<int>(workers_.size());
}

int Crew::size() { return current != nullptr ? static_cast<int>(current->workers_.size()) + 1 : 1; }

void Crew::run(std::int64_t count, void const* work, Range range) {
  if (current == nullptr || count < 2) {
    range(work, 0, count);
    return;
  }
  constexpr std::int64_t ranges_per_thread = 8;
  Job job{work, range, count, std::max<std::int64_t>(count / (ranges_per_thread * size()), 1)};
  std::vector<Worker*> const& workers = current->workers_;
  auto const helpers = std::min<std::int64_t>(size(), count) - 1;
  std::for_each_n(workers.begin(), helpers, [&](Worker* worker) { worker->offer(job); });
  job.take_part();
  std::for_each_n(workers.begin(), helpers, [](Worker* worker) { worker->withdraw(); });
}

}  // namespace plesio::detail::threads
