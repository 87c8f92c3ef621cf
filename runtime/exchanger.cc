#include "runtime/exchanger.h"

#include <cstdint>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/device.h"
#include "runtime/host/system.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

namespace {

// A tag is the direction of travel, since both neighbours can be one process.
Communicator::Message Incoming(const Part& part, const lamina_message& m,
                               void* data) {
  return {part.Neighbour(m.axis, m.side), 2 * m.axis + 1 - m.side, data,
          m.receive_bytes};
}

Communicator::Message Outgoing(const Part& part, const lamina_message& m,
                               void* data) {
  return {part.Neighbour(m.axis, m.side), 2 * m.axis + m.side, data,
          m.send_bytes};
}

}  // namespace

Exchanger::Exchanger(Part part, Device& device)
    : part_(std::move(part)),
      device_(device),
      is_direct_(device.lends_memory() ||
                 EnvironmentVariable("LAMINA_MPI_DEVICE_POINTERS") == "1") {}

absl::Status Exchanger::Begin(std::span<const lamina_message> messages) {
  if (!is_direct_) return BeginThroughHost(messages);
  // MPI knows nothing of the stream that packs the messages.
  LAMINA_RETURN_IF_ERROR(device_.Wait());
  return device_.WithContext([&] {
    for (const lamina_message& m : messages) {
      if (m.receive_bytes > 0)
        LAMINA_RETURN_IF_ERROR(
            part_.world->Receive(Incoming(part_, m, m.receive)));
    }
    for (const lamina_message& m : messages) {
      if (m.send_bytes > 0)
        LAMINA_RETURN_IF_ERROR(part_.world->Send(Outgoing(part_, m, m.send)));
    }
    return absl::OkStatus();
  });
}

// The caller launches the inner points before End waits for these copies.
absl::Status Exchanger::BeginThroughHost(
    std::span<const lamina_message> messages) {
  int64_t total = 0;
  for (const lamina_message& m : messages)
    total += m.send_bytes + m.receive_bytes;
  LAMINA_ASSIGN_OR_RETURN(char* pinned, device_.PinnedMemory(total));
  for (const lamina_message& m : messages) {
    if (m.receive_bytes > 0) {
      uploads_.push_back({m.receive, pinned, m.receive_bytes});
      LAMINA_RETURN_IF_ERROR(part_.world->Receive(Incoming(part_, m, pinned)));
      pinned += m.receive_bytes;
    }
    if (m.send_bytes > 0) {
      sends_.push_back(Outgoing(part_, m, pinned));
      LAMINA_RETURN_IF_ERROR(
          device_.DownloadAside(pinned, m.send, m.send_bytes));
      pinned += m.send_bytes;
    }
  }
  // Only a download shows that the last messages have been unpacked.
  return sends_.empty() ? device_.Wait() : absl::OkStatus();
}

absl::Status Exchanger::End() {
  if (is_direct_)
    return device_.WithContext([&] { return part_.world->Wait(); });
  LAMINA_RETURN_IF_ERROR(device_.WaitAside());
  for (const Communicator::Message& message : std::exchange(sends_, {}))
    LAMINA_RETURN_IF_ERROR(part_.world->Send(message));
  LAMINA_RETURN_IF_ERROR(part_.world->Wait());
  for (const auto& [device, host, bytes] : std::exchange(uploads_, {}))
    LAMINA_RETURN_IF_ERROR(device_.UploadAside(device, host, bytes));
  return absl::OkStatus();
}

}  // namespace lamina::runtime
