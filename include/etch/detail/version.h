#ifndef ETCH_VERSION_H
#define ETCH_VERSION_H

#define ETCH_VERSION "1.0.0"

#endif
