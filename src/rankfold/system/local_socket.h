#pragma once

// Unix sockets without a file, between processes of one user, that can carry open files.

#include <sys/types.h>

#include <string>
#include <vector>

#include "rankfold/system/file.h"

namespace rankfold::detail {

class LocalListener {
 public:
  LocalListener();

  const File& socket() const { return socket_; }
  const std::string& address() const { return address_; }

  struct Peer {
    File socket;  // not open if it was another user's
    pid_t process;
  };
  Peer accept() const;

 private:
  File socket_;
  std::string address_;
};

File connect_locally(const std::string& address);

void send_files(const File& socket, const std::vector<int>& descriptors);
std::vector<File> receive_files(const File& socket);

}  // namespace rankfold::detail
