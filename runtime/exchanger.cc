#include "runtime/exchanger.h"

#include <cstdint>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "ir/status_macros.h"
#include "runtime/communicator.h"
#include "runtime/lamina_abi.h"

namespace lamina::runtime {

absl::Status Exchanger::Begin(std::span<const lamina_message> messages) {
  char* pinned = nullptr;
  if (!device_.lends_memory()) {
    int64_t total = 0;
    for (const lamina_message& message : messages)
      total += message.send_bytes + message.receive_bytes;
    LAMINA_ASSIGN_OR_RETURN(pinned, device_.PinnedMemory(total));
  }
  const auto on_host = [&pinned](void* data, int64_t bytes) -> void* {
    return pinned == nullptr ? data : std::exchange(pinned, pinned + bytes);
  };
  // A tag is the direction of travel, since both neighbours can be one process.
  for (const lamina_message& m : messages) {
    if (m.receive_bytes == 0) continue;
    void* const data = on_host(m.receive, m.receive_bytes);
    if (data != m.receive)
      uploads_.push_back({m.receive, data, m.receive_bytes});
    LAMINA_RETURN_IF_ERROR(
        part_.world->Receive({part_.Neighbour(m.axis, m.side),
                              2 * m.axis + 1 - m.side, data, m.receive_bytes}));
  }
  for (const lamina_message& m : messages) {
    if (m.send_bytes == 0) continue;
    void* const data = on_host(m.send, m.send_bytes);
    if (data != m.send)
      LAMINA_RETURN_IF_ERROR(device_.Download(data, m.send, m.send_bytes));
    LAMINA_RETURN_IF_ERROR(
        part_.world->Send({part_.Neighbour(m.axis, m.side), 2 * m.axis + m.side,
                           data, m.send_bytes}));
  }
  return absl::OkStatus();
}

absl::Status Exchanger::End() {
  LAMINA_RETURN_IF_ERROR(part_.world->Wait());
  for (const auto& [device, host, bytes] : std::exchange(uploads_, {}))
    LAMINA_RETURN_IF_ERROR(device_.Upload(device, host, bytes));
  return absl::OkStatus();
}

}  // namespace lamina::runtime
