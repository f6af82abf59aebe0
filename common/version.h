/* The release's number. The packages take it from here. */
#ifndef BR_VERSION_H
#define BR_VERSION_H

#define BR_VERSION "0.2.0"

#endif
