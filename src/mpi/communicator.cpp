#include <plesio/mpi/communicator.hpp>

#include "mpi/ranks.hpp"

namespace plesio::mpi {

Communicator::Communicator(MPI_Comm comm) : storage_(std::make_shared<detail::mpi::Ranks>(comm)) {}

int Communicator::rank() const { return storage_->rank(); }
int Communicator::size() const { return storage_->size(); }

void Communicator::together(std::function<void()> const& work) const { storage_->together(work); }

bool Communicator::any(bool flag) const { return storage_->agree("any", flag); }

}  // namespace plesio::mpi
