#include "server/ipc/channel.h"

#include <utility>

#include <sys/socket.h>
#include <unistd.h>

#include "wire/protocol/conventions.h"

namespace scenecast::ipc {

Channel::~Channel() { close(socket_); }

bool Channel::Send(std::span<const std::byte> bytes) {
  sending_ = true;
  for (ssize_t sent = 0; !bytes.empty(); bytes = bytes.subspan(sent)) {
    sent = TEMP_FAILURE_RETRY(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) break;
  }
  sending_ = false;
  return bytes.empty();
}

bool Channel::Flush() {
  const std::string bytes = std::exchange(unsent_, {});
  return Send(std::as_bytes(std::span(bytes)));
}

bool Channel::Write(const google::protobuf::MessageLite& message, bool more) {
  const auto size = static_cast<uint32_t>(message.ByteSizeLong());
  unsent_.append(reinterpret_cast<const char*>(&size), sizeof(size));
  return message.AppendToString(&unsent_) &&
         ((more && unsent_.size() < wire::kChunkBytes) || Flush());
}

bool Channel::WriteBytes(std::span<const std::byte> bytes) {
  // Few are copied, so that they wake the reader only once.
  constexpr size_t kFew = 64 << 10;
  if (bytes.size() > kFew) return Flush() && Send(bytes);
  unsent_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return Flush();
}

bool Channel::ReadBytes(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL));
    if (got <= 0) return false;
    bytes = bytes.subspan(got);
  }
  return true;
}

bool Channel::Read(google::protobuf::MessageLite& message, uint32_t most_bytes) const {
  uint32_t size = 0;
  if (!ReadBytes(std::as_writable_bytes(std::span(&size, 1))) || size > most_bytes) return false;
  std::string bytes(size, '\0');
  return ReadBytes(std::as_writable_bytes(std::span(bytes))) && message.ParseFromString(bytes);
}

void Channel::Shutdown() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace scenecast::ipc
