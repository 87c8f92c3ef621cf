// SEG-Y's blocks of text: 40 lines of 80 characters, in EBCDIC or ASCII.

#ifndef LAMINA_IO_SEGY_TEXT_HEADER_H_
#define LAMINA_IO_SEGY_TEXT_HEADER_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace lamina::io::segy {

// A revision 1 header in EBCDIC. Long lines wrap, what does not fit is dropped,
// and characters that some readers would garble are replaced.
std::string FormatTextHeader(absl::Span<const std::string> lines);

// Whether `block` is an extended header rather than the start of the traces.
bool IsText(std::string_view block);

// Whether `block` holds the stanza that ends the extended headers.
bool EndsText(std::string_view block);

}  // namespace lamina::io::segy

#endif  // LAMINA_IO_SEGY_TEXT_HEADER_H_
