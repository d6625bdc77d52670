#pragma once

// The release that these headers belong to. The build takes its version from here. They are macros
// so that `#if` can test them.

// NOLINTBEGIN(modernize-macro-to-enum)
#define PLESIO_VERSION_MAJOR 0
#define PLESIO_VERSION_MINOR 2
#define PLESIO_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

#define PLESIO_DETAIL_QUOTE(x) #x
#define PLESIO_DETAIL_DOTTED(a, b, c) \
  PLESIO_DETAIL_QUOTE(a) "." PLESIO_DETAIL_QUOTE(b) "." PLESIO_DETAIL_QUOTE(c)

/// The same as text, such as "1.2.3".
#define PLESIO_VERSION_STRING \
  PLESIO_DETAIL_DOTTED(PLESIO_VERSION_MAJOR, PLESIO_VERSION_MINOR, PLESIO_VERSION_PATCH)

/// One number that rises with each release, such as 10203 for 1.2.3.
#define PLESIO_VERSION_NUMBER \
  (10000 * PLESIO_VERSION_MAJOR + 100 * PLESIO_VERSION_MINOR + PLESIO_VERSION_PATCH)
