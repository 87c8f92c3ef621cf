#ifndef LAMINA_IO_FILE_DESCRIPTOR_H_
#define LAMINA_IO_FILE_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace lamina::io {

// Owns an open file, or nothing if made from a negative number.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() { Close(); }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

  // False, with `errno` set, if the system reports a delayed write error.
  bool Close() { return !is_open() || close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

}  // namespace lamina::io

#endif  // LAMINA_IO_FILE_DESCRIPTOR_H_
