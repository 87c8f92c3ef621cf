// Describes an array's axes, and places on them, in the user's units.

#ifndef LAMINA_IO_PICTURE_COORDINATES_H_
#define LAMINA_IO_PICTURE_COORDINATES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "io/picture/figure.h"
#include "io/picture/options.h"
#include "io/picture/view.h"

namespace lamina::io::picture {

// From half a spacing before the first sample to half after the last.
Ruler RulerOf(int axis, int64_t length, const PlotOptions& options);

// "u at y = 500 m".
std::string TitleOf(const View& view, const PlotOptions& options);

// "time = 0.25 s" or "frame 7" for each panel of a contact sheet.
std::vector<std::string> CaptionsOf(const View& view,
                                    const PlotOptions& options);

}  // namespace lamina::io::picture

#endif  // LAMINA_IO_PICTURE_COORDINATES_H_
