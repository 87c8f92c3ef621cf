#include "io/segy/text_header.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"

namespace lamina::io::segy {
namespace {

constexpr int kLines = 40;
constexpr int kWidth = 76;  // After the "C 1 " that starts a line.

// Code page 37, for the ASCII characters from ' ' to '~'.
constexpr std::array<uint8_t, 95> kEbcdic = {
    0x40, 0x5A, 0x7F, 0x7B, 0x5B, 0x6C, 0x50, 0x7D, 0x4D, 0x5D, 0x5C, 0x4E,
    0x6B, 0x60, 0x4B, 0x61, 0xF0, 0xF1, 0xF2, 0xF3, 0xF4, 0xF5, 0xF6, 0xF7,
    0xF8, 0xF9, 0x7A, 0x5E, 0x4C, 0x7E, 0x6E, 0x6F, 0x7C, 0xC1, 0xC2, 0xC3,
    0xC4, 0xC5, 0xC6, 0xC7, 0xC8, 0xC9, 0xD1, 0xD2, 0xD3, 0xD4, 0xD5, 0xD6,
    0xD7, 0xD8, 0xD9, 0xE2, 0xE3, 0xE4, 0xE5, 0xE6, 0xE7, 0xE8, 0xE9, 0xBA,
    0xE0, 0xBB, 0xB0, 0x6D, 0x79, 0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87,
    0x88, 0x89, 0x91, 0x92, 0x93, 0x94, 0x95, 0x96, 0x97, 0x98, 0x99, 0xA2,
    0xA3, 0xA4, 0xA5, 0xA6, 0xA7, 0xA8, 0xA9, 0xC0, 0x4F, 0xD0, 0xA1};

char ToEbcdic(char c) {
  // Code pages disagree on these.
  if (const size_t i = std::string_view("[]|!^").find(c);
      i != std::string_view::npos) {
    c = "()/.?"[i];
  }
  return kEbcdic[(absl::ascii_isprint(c) ? c : '?') - ' '];
}

char FromEbcdic(char c) {
  const auto found = std::ranges::find(kEbcdic, static_cast<uint8_t>(c));
  return found == kEbcdic.end() ? '?' : ' ' + (found - kEbcdic.begin());
}

// Case and spaces mean nothing in a stanza's name.
bool HasEndStanza(std::string ascii) {
  std::erase(ascii, ' ');
  return absl::StrContainsIgnoreCase(ascii, "EndText))");
}

}  // namespace

std::string FormatTextHeader(absl::Span<const std::string> lines) {
  std::vector<std::string_view> cards;
  for (const std::string& line : lines) {
    for (std::string_view card : absl::StrSplit(line, absl::ByLength(kWidth))) {
      cards.push_back(card);
    }
  }
  cards.resize(kLines - 2);
  cards.insert(cards.end(), {"SEG Y REV1", "END TEXTUAL HEADER"});

  std::string text;
  for (int i = 0; i < kLines; ++i) {
    absl::StrAppendFormat(&text, "C%2d %-*s", i + 1, kWidth, cards[i]);
  }
  std::ranges::transform(text, text.begin(), ToEbcdic);
  return text;
}

bool IsText(std::string_view block) {
  // A trace starts with a small number, so with a zero among its first four
  // bytes. Text has zeros there only if the rest is padding.
  const size_t zero = block.find('\0');
  return zero >= 4 || block.find_first_not_of('\0', zero) == block.npos;
}

bool EndsText(std::string_view block) {
  std::string translated(block);
  std::ranges::transform(translated, translated.begin(), FromEbcdic);
  return HasEndStanza(translated) || HasEndStanza(std::string(block));
}

}  // namespace lamina::io::segy
