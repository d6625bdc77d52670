#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>

namespace plesio::test {

#ifdef KOKKOS_ENABLE_CUDA

/// Capturing fails at any wait, allocation or use of another stream.
template <class Step>
cudaGraphExec_t capture(cudaStream_t stream, Step const& step, std::size_t* nodes = nullptr) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  step();
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
  if (nodes != nullptr) {
    EXPECT_EQ(cudaGraphGetNodes(graph, nullptr, nodes), cudaSuccess);
  }
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  return runnable;
}

#endif

}  // namespace plesio::test
