#pragma once

// Calls run side by side, with Python's lock released. A fork or the end of the process waits until
// none is under way. No thread waits here while it holds Python's lock, so a call can always call
// back into Python.

#include <Python.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::python {

class Turn : NoCopy {
 public:
  Turn() : state_(PyEval_SaveThread()) {
    if (depth()++ > 0) return;
    std::scoped_lock const lock(*gate());
    ++callers();
  }

  /// In this order, a thread that has called `take` knows that no other is about to enter Python
  /// from here. At exit, Python would end such a thread inside a destructor, and so the process.
  ~Turn() {
    PyEval_RestoreThread(state_);
    if (--depth() == 0) --callers();
  }

  /// Waits for the calls of other threads to end, and keeps those from starting any.
  static void take() {
    PyThreadState* const state = PyEval_SaveThread();
    gate()->lock();
    while (callers() > static_cast<int>(depth() > 0))
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    PyEval_RestoreThread(state);
  }
  static void give_back() { gate()->unlock(); }

  /// In the child of a fork, whose one thread does not own the old mutex.
  static void start_anew() { gate() = new std::recursive_mutex; }

 private:
  static std::recursive_mutex*& gate() {
    static auto* present = new std::recursive_mutex;
    return present;
  }
  /// The threads that are in a call, and the calls that this one is in.
  static std::atomic<int>& callers() {
    static std::atomic<int> count{0};
    return count;
  }
  static int& depth() {
    thread_local int count = 0;
    return count;
  }

  PyThreadState* state_;
};

}  // namespace plesio::detail::python
