#pragma once

// Calls take turns, with Python's lock released. A thread never waits for its turn while it holds
// that lock, so the thread whose turn it is can always call back into Python.

#include <Python.h>

#include <mutex>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::python {

class Turn : NoCopy {
 public:
  Turn() : state_(PyEval_SaveThread()) { mutex()->lock(); }

  /// In this order, a thread that has called `take` knows that no other is about to enter Python
  /// from here. At exit, Python would end such a thread inside a destructor, and so the process.
  ~Turn() {
    PyEval_RestoreThread(state_);
    mutex()->unlock();
  }

  /// Waits for the present call to end, and keeps other threads from starting one.
  static void take() {
    PyThreadState* const state = PyEval_SaveThread();
    mutex()->lock();
    PyEval_RestoreThread(state);
  }
  static void give_back() { mutex()->unlock(); }

  /// In the child of a fork, whose one thread does not own the old mutex.
  static void start_anew() { mutex() = new std::recursive_mutex; }

 private:
  static std::recursive_mutex*& mutex() {
    static auto* present = new std::recursive_mutex;
    return present;
  }

  PyThreadState* state_;
};

}  // namespace plesio::detail::python
