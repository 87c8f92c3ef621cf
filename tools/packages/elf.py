"""The one edit of a 64-bit ELF file that neither patchelf nor objcopy makes."""

import struct

_SHT_DYNSYM = 11
_STB_WEAK = 2
_STB_GNU_UNIQUE = 10
_SYMBOL_BYTES = 24


def weaken_unique_symbols(image: bytearray) -> None:
    """Keeps a bundled libstdc++ apart from any other in the process.

    The loader merges GNU's unique symbols across all libraries, whatever their names. Two
    copies of libstdc++ would then share the numbers of only some of their locales' facets,
    and a stream could use the wrong one.
    """
    (table,) = struct.unpack_from("<Q", image, 0x28)
    header_bytes, sections = struct.unpack_from("<HH", image, 0x3A)
    for header in range(table, table + sections * header_bytes, header_bytes):
        kind, start, size = struct.unpack_from("<4xI16xQQ", image, header)
        if kind == _SHT_DYNSYM:
            for info in range(start + 4, start + size, _SYMBOL_BYTES):
                if image[info] >> 4 == _STB_GNU_UNIQUE:
                    image[info] = _STB_WEAK << 4 | image[info] & 0xF
