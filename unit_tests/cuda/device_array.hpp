#pragma once

#include <vector>

#include <plesio/cuda/check.hpp>

namespace plesio::test {

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::vector<T> const& values) : size_(values.size()) {
    cuda::check(cudaMalloc(reinterpret_cast<void**>(&data_), size_ * sizeof(T)), "allocating");
    cuda::check(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice),
                "uploading");
  }
  DeviceArray(DeviceArray const&) = delete;
  DeviceArray& operator=(DeviceArray const&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  [[nodiscard]] T* data() const { return data_; }

  /// Also reports an error of the launch before.
  [[nodiscard]] std::vector<T> values() const {
    cuda::check(cudaGetLastError(), "launching");
    std::vector<T> result(size_);
    cuda::check(cudaMemcpy(result.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost),
                "downloading");
    return result;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

}  // namespace plesio::test
