#ifndef LAMINA_TESTS_IO_SEGY_SEGY_BYTES_H_
#define LAMINA_TESTS_IO_SEGY_SEGY_BYTES_H_

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace lamina::io {

// Builds SEG-Y by hand, sharing nothing with the library. Bytes count from 1.
class SegyBytes {
 public:
  SegyBytes(int format, int samples, std::endian order = std::endian::big)
      : order_(order) {
    bytes_.resize(3600);
    InFile(3221, 2, samples).InFile(3225, 2, format);
  }

  SegyBytes& InFile(int64_t byte, int size, uint64_t value) {
    for (int i = 0; i < size; ++i) {
      const int place = order_ == std::endian::big ? size - 1 - i : i;
      bytes_[byte - 1 + i] = static_cast<char>(value >> (8 * place));
    }
    return *this;
  }

  // Sets a value in the header of the last trace.
  SegyBytes& InTrace(int byte, int size, uint64_t value) {
    return InFile(last_trace_ + byte, size, value);
  }
  SegyBytes& At(int line, int crossline) {
    return InTrace(189, 4, line).InTrace(193, 4, crossline);
  }

  SegyBytes& Text(std::string text, char padding = ' ') {
    text.resize(3200, padding);
    bytes_ += text;
    return *this;
  }

  // Appends a trace whose samples are the low `size` bytes of `words`.
  SegyBytes& Words(const std::vector<uint64_t>& words, int size,
                   int headers = 1) {
    last_trace_ = bytes_.size();
    const int64_t first = last_trace_ + 240 * headers;
    bytes_.resize(first + words.size() * size);
    for (int64_t i = 0; i < words.size(); ++i) {
      InFile(first + i * size + 1, size, words[i]);
    }
    return InTrace(1, 4, ++traces_).InTrace(115, 2, words.size());
  }

  // Appends a trace of IEEE floats that count up from `first`.
  SegyBytes& Ramp(float first, int samples, int headers = 1) {
    std::vector<uint64_t> words(samples);
    for (uint64_t& word : words) word = std::bit_cast<uint32_t>(first++);
    return Words(words, 4, headers);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::endian order_;
  std::string bytes_ = std::string(3200, ' ');
  int64_t last_trace_ = 0;
  int64_t traces_ = 0;
};

}  // namespace lamina::io

#endif  // LAMINA_TESTS_IO_SEGY_SEGY_BYTES_H_
