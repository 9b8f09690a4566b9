#include "rankfold/system/local_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstring>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/error.h"
#include "rankfold/base/raw_bytes.h"

namespace rankfold::detail {
namespace {

constexpr const char* socket_name = "the socket between the ranks and their starter";
constexpr socklen_t name_offset = offsetof(sockaddr_un, sun_path) + 1;  // after a zero byte
constexpr std::size_t most_files = 253;                                 // Linux's limit

File new_socket() {
  File file(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), socket_name);
  if (!file) throw_errno("open", socket_name);
  return file;
}

// Descriptors travel beside at least one byte.
struct FileMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_files * sizeof(int))> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

}  // namespace

LocalListener::LocalListener() : socket_(new_socket()) {
  sockaddr_un address{AF_UNIX, {}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  // Without a name, the kernel chooses a free one.
  if (bind(socket_.descriptor(), generic, sizeof address.sun_family) != 0 ||
      listen(socket_.descriptor(), SOMAXCONN) != 0 ||
      getsockname(socket_.descriptor(), generic, &size) != 0)
    throw_errno("open", socket_name);
  address_.assign(address.sun_path + 1, size - name_offset);
}

LocalListener::Peer LocalListener::accept() const {
  File peer(accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), socket_name);
  ucred who{};
  socklen_t size = sizeof who;
  if (!peer || getsockopt(peer.descriptor(), SOL_SOCKET, SO_PEERCRED, &who, &size) != 0)
    throw_errno("use", socket_name);
  return {who.uid == geteuid() ? std::move(peer) : File(), who.pid};
}

File connect_locally(const std::string& address) {
  File file = new_socket();
  sockaddr_un target{AF_UNIX, {}};
  const std::size_t length = address.copy(target.sun_path + 1, sizeof target.sun_path - 1);
  if (connect(file.descriptor(), reinterpret_cast<sockaddr*>(&target),
              name_offset + static_cast<socklen_t>(length)) != 0)
    throw_errno("reach", socket_name);
  return file;
}

void send_files(const File& socket, const std::vector<int>& descriptors) {
  if (descriptors.size() > most_files) throw Error("too many open files are named for -n");
  const std::string_view bytes = bytes_of(descriptors.data(), descriptors.size());
  FileMessage message;
  message.header.msg_controllen = CMSG_SPACE(bytes.size());
  store(message.control.data(), cmsghdr{CMSG_LEN(bytes.size()), SOL_SOCKET, SCM_RIGHTS});
  bytes.copy(message.control.data() + CMSG_LEN(0), bytes.size());
  if (sendmsg(socket.descriptor(), &message.header, MSG_NOSIGNAL) != 1)
    throw_errno("write", socket_name);
}

std::vector<File> receive_files(const File& socket) {
  FileMessage message;
  if (recvmsg(socket.descriptor(), &message.header, MSG_CMSG_CLOEXEC) != 1 ||
      message.header.msg_flags & MSG_CTRUNC)
    throw Error("the process that started the ranks has gone");
  const std::size_t length = load<std::size_t>(message.control.data());
  std::vector<File> files;
  for_each_item<int>({message.control.data() + CMSG_LEN(0), length - CMSG_LEN(0)},
                     [&](int descriptor) { files.emplace_back(descriptor, socket_name); });
  return files;
}

}  // namespace rankfold::detail
